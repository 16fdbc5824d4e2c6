//! The two bytecodes. Each interpreter builds its jump table from `ALL`, with an exhaustive `match`.

macro_rules! commands {
    ($(#[$doc:meta])* $set:ident { $($(#[$about:meta])* $name:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $set { $($(#[$about])* $name,)* }

        impl $set {
            pub const ALL: &[Self] = &[$(Self::$name,)*];
        }
    };
}

/// A path byte below this starts a move: that many frames, at the y and x velocities that follow.
pub const FIRST_PATH_COMMAND: u8 = 0x80;
/// A move's velocities are in units of `1 / MOVE_UNIT` pixels per frame.
pub const MOVE_UNIT: i32 = 16;
/// The size in bytes of an actor's stack. A `Repeat` uses one byte and a `Call` two.
pub const PATH_STACK_SIZE: usize = 7;

/// The `direction` of a `Fire` or `Face` that points at the ship.
pub const AIMED: u8 = 0x80;
/// The `direction` of a `Fire` or `Face` that is the actor's heading.
pub const AHEAD: u8 = 0x40;

/// The interval at which a timeline counts the enemies that are left.
pub const CLEAR_POLL_FRAMES: u8 = 8;
/// A `Flash` is ignored for this long after the last one ends, which allows three a second.
pub const FLASH_COOLDOWN_FRAMES: u8 = 17;
/// A boss that has more than 255 hits counts its health bar in units of this many.
pub const HITS_PER_BAR_UNIT: u16 = 8;

commands! {
    /// Each comment lists the operands. They are bytes, except for words and addresses.
    ///
    /// A hit count is a byte of up to 255, then a word for the rest. An `If` jumps to its address if
    /// its condition is false.
    PathOp {
        /// frames, x and y velocity as 8.8 words
        Glide,
        /// x and y velocity as 8.8 words. Takes no time.
        Velocity,
        /// frames, speed, maximum turn in directions
        Home,
        /// `256 / period`. Repeats for ever.
        Follow,
        /// count
        Repeat,
        /// address of the loop's body
        Next,
        /// address
        Call,
        /// With an empty stack, the actor keeps its velocity for ever.
        Return,
        /// address
        Jump,
        /// address. Empties the stack.
        Goto,
        /// hit count, address
        When,
        /// the axis's mirror flag, minimum offset, number of offsets, address
        IfShip,
        /// probability in 256ths, address
        IfChance,
        /// maximum hit count, address
        IfHits,
        /// one more than the maximum number of parts, address
        IfParts,
        /// direction, first offset, count, step, speed
        Fire,
        /// direction, directions to add
        Face,
        /// address of the `ActorType`
        Become,
        /// address of a `BossAnimation`. Waits until it is loaded.
        Prepare,
        /// animation timer, sprite frame
        Show,
        /// as for `Show`. Under load it hides the actor, and then has no effect until a `Show`.
        ShowOptional,
        /// 1 for on, 0 for off
        Armour,
        /// a `SpawnParameters` whose position is an offset. It is retried if its flags have
        /// `WEAK_POINT` and the pool is full.
        Child,
        /// a `SpawnParameters` whose position is an offset
        Spawn,
        /// segment count, or 0 for what remains of this segment's; period; a `SpawnParameters`
        Segment,
        /// mask of flags to keep, mask of flags to toggle
        Flags,
        /// half the grid's width, the mask that rounds x to the grid
        Align,
        Sync,
        /// effect
        Sound,
        /// frames per page, size of the rest in bytes, pages of `STATUS_LENGTH` characters, 0
        Text,
        /// frames plus `FLASH_COOLDOWN_FRAMES`, border colour, mask to XOR attributes with or 0
        Flash,
        Die,
        Vanish,
    }
}

impl PathOp {
    pub const fn code(self) -> u8 {
        FIRST_PATH_COMMAND + self as u8
    }
}

commands! {
    /// Each comment lists the operands, as for [`PathOp`].
    TimelineOp {
        /// column as a word. Waits until it has half entered.
        Until,
        /// frames
        Wait,
        /// enemy count. Waits until no wave is launching and at most that many enemies are left.
        Clear,
        /// enemy count, column as a word
        ClearOrUntil,
        /// enemy count, timeout in units of `CLEAR_POLL_FRAMES`
        ClearOrWait,
        /// a `WaveDefinition`
        Wave,
        /// half pixels per frame
        Scroll,
        /// a `Checkpoint`
        Checkpoint,
        /// a `Checkpoint` whose column is replaced by the current one; then pairs of a column as a
        /// word and the `ship_y` from that column on, up to a column of 0xFFFF
        MovingCheckpoint,
        /// tune
        Music,
        /// effect
        Sound,
        /// as for `PathOp::Text`
        Text,
        /// as for `PathOp::Flash`
        Flash,
        /// a `PrefetchRequest`
        Prefetch,
        /// address of a `BossAnimation`. Waits until the scroll has stopped, the last big boss is gone
        /// and the image is loaded.
        Prepare,
        /// From here on the level counts as cleared, and the ship is invulnerable.
        Victory,
        Finish,
    }
}

commands! {
    /// What touching a pickup gives.
    PickupKind {
        Coin,
        RearShot,
        UpperShot,
        LowerShot,
        SpeedUp,
        Shield,
    }
}

//! The images of shots and bullets, from which the engine generates drawing code and data.

use xeo3_codegen::prelude::*;

/// The width and height of the square in the middle of a bullet that can hit the ship.
pub const BULLET_HIT_BOX_SIZE: usize = 4;
pub const MAX_BULLET_SIZE: usize = 8;
/// A bullet is drawn at its x position rounded down to a multiple of this.
pub const BULLET_X_STEP: usize = 2;
/// A bullet's speed operand holds the index of its type from this bit up.
pub const BULLET_TYPE_SHIFT: u32 = 5;

/// One frame of a bullet's animation.
#[derive(Clone)]
pub struct BulletFrame {
    /// The pixels of each line, from the top bit.
    pub lines: Vec<u8>,
    pub width: usize,
    pub attribute: u8,
}

impl BulletFrame {
    /// The distance on each axis from the image's top left corner to that of its hit box.
    pub fn get_hit_box_inset(&self) -> usize {
        self.width.saturating_sub(BULLET_HIT_BOX_SIZE) / 2
    }
}

/// A type of bullet alternates between two frames of the same size.
pub type BulletType = [BulletFrame; 2];

/// One frame of a shot's flight.
pub struct Step {
    /// The cells by which it moves before it is drawn.
    pub columns: i32,
    pub rows: i32,
    /// The lines of each of its one or two columns.
    pub image: Vec<Vec<u8>>,
}

/// A type of shot: the cycle of steps that it repeats in flight.
pub struct ShotType {
    /// The entry point for a new shot. `Gun` records hold its low byte.
    pub first_step: Label,
    /// The offset of its `ShotRules` in their table.
    pub rules_offset: u8,
    pub attribute: u8,
    pub steps: Vec<Step>,
}

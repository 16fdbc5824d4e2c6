//! One frame of the game's rules.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, SCREEN_A};

use super::actor::ACTORS;
use super::{
    actor_update, animation, big_boss, charge, collisions, damage, map_actors, ship, timeline,
    waves,
};
use crate::base::input::read_controls;
use crate::base::state::FRAME_COUNTER;
use crate::base::subsystem;
use crate::render::panel::update_panel;
use crate::render::sprites::stack::stack_ship;

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// Replaces `read_controls` during the demo. The menu layer generates its body.
    #[bank(SCREEN_A)] #[needs(LOGIC_BANK)] #[clobbers(a, bc, de, hl)] #[leaves_paged(LOGIC_BANK)]
    pub extern fn run_demo_ai;

    /// Reads the controls, moves the ship and fires. Runs just before the sprites are drawn.
    #[clobbers(all)]
    pub fn update_ship {
        #[targets(read_controls, run_demo_ai)]
        call pub controller @ read_controls;
        call ship::run_ship;
        // `x.position` is followed by `attribute`.
        ld bc, (ACTORS.x.position);
        ld d, c;
        ld a, (ACTORS.y.position);
        ld e, a;
        ld hl, (ACTORS.sprite_frame);
        jp stack_ship;
    }

    /// Updates everything but the ship. Collisions come first, because they refer to the frame
    /// that has just been drawn.
    #[clobbers(all)]
    pub fn update_world {
        ld hl, FRAME_COUNTER;
        inc (hl);
        call collisions::resolve_shot_collisions;
        call collisions::resolve_ship_collisions;
        call damage::end_flashes;
        call timeline::run_timeline;
        ld a, (waves::LAUNCHING);
        or a;
        call nz, waves::run_waves;
        call map_actors::run_map_actors;
        ld a, (ship::SHIP.charge_frames);
        or a;
        call nz, charge::update_glow;
        call actor_update::move_actors;
        call animation::update_animation_timers;
        call big_boss::place_boss;
        jp update_panel;
    }
}

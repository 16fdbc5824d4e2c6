//! The state of the game as a bot perceives it. Positions are centres, in pixels from the
//! playfield's top left.

use xeo3_format::records::flag;
use xeo3_format::screen::SPRITE_SIZE;

use crate::session::Session;
use crate::session::{ActorDetails, ActorView, Body};

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub body: Body,
    pub hurts_boss: bool,
    /// Whether destroying its whole formation, which is still possible, raises the multiplier.
    pub extends_chain: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub ship: [i32; 2],
    pub ship_half_size: [f32; 2],
    pub ship_speed: i32,
    /// The number of map pixels to the left of the playfield.
    pub scrolled: i32,
    pub scroll_speed: f32,
    pub hazards: Vec<Body>,
    pub targets: Vec<Target>,
    pub pickups: Vec<Body>,
    pub boss_health: u32,
    /// See [`Session::charge_ratio`].
    pub charge_ratio: Option<f32>,
}

impl Scene {
    pub fn read(session: &Session) -> Self {
        let ship = session.ship();
        let mut scene = Self {
            ship: [ship.x, ship.y],
            ship_half_size: session.ship_half_size(),
            ship_speed: session.ship_speed(),
            scrolled: session.scrolled(),
            scroll_speed: session.scroll_speed(),
            hazards: session.bullet_bodies(),
            charge_ratio: session.charge_ratio(),
            ..Self::default()
        };
        session.actors().into_iter().for_each(|actor| scene.add_actor(session, actor));
        scene
    }

    fn add_actor(&mut self, session: &Session, actor: ActorView) {
        let ActorDetails {
            body, is_background, is_pickup, is_target, is_in_intact_formation, ..
        } = session.get_actor_details(&actor);
        // The pixels of a background actor are terrain, even after it is destroyed.
        if is_background {
            self.hazards.push(Body { half_size: [SPRITE_SIZE as f32 / 2.0; 2], ..body });
        } else if actor.has(flag::HARMS_SHIP) || actor.has(flag::BIG) {
            self.hazards.push(body);
        } else if is_pickup && actor.hits > 0 {
            self.pickups.push(body);
        }
        if is_target {
            self.targets.push(Target {
                body,
                hurts_boss: actor.has(flag::BOSS) || actor.has(flag::WEAK_POINT),
                extends_chain: is_in_intact_formation && session.has_chain(),
            });
        }
        if actor.has(flag::BOSS) {
            self.boss_health += u32::from(actor.hits);
        }
    }
}

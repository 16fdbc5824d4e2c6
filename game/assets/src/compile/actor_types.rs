//! Encodes an enemy's settings as an `ActorType` record.

use xeo3_codegen::prelude::*;
use xeo3_format::opcodes::{HITS_PER_BAR_UNIT, PickupKind};
use xeo3_format::records::{
    ActorType, AnimationTimer, FULL_BAR, STILL_TIMER, SpawnParameters, flag,
};
use xeo3_format::screen::sprite_attribute;

use super::actor_flow::has_next_form;
use super::appearance::Appearance;
use super::arena::Arena;
use super::chunk::Chunk;
use super::contents::ItemKind;
use super::path_variants::Script;
use super::record::{Record, to_bcd};
use crate::diagnostic::Diagnostic;
use crate::parse::Name;
use crate::parse::enemy::Role;

#[derive(Clone)]
pub struct ActorTypeEntry {
    pub address: Label,
    pub appearance: Appearance,
    /// The record is added only for a type that is spawned, or is the target of `become` or `play`.
    has_record: bool,
}

/// A role's actor flags, and its type of pickup.
fn get_role_behaviour(role: Role) -> (u8, Option<PickupKind>) {
    const SOLID: u8 = 1 << flag::STOPS_SHOTS | 1 << flag::HARMS_SHIP;
    match role {
        Role::Enemy | Role::Obstacle => (SOLID, None),
        Role::Boss => (SOLID | 1 << flag::BOSS, None),
        Role::WeakPoint => (SOLID | 1 << flag::WEAK_POINT, None),
        Role::Hazard => (1 << flag::HARMS_SHIP, None),
        Role::Effect => (0, None),
        Role::Pickup(kind) => (0, Some(kind)),
    }
}

impl Arena<'_> {
    fn get_entry(&mut self, name: &Name) -> Result<&mut ActorTypeEntry, Diagnostic> {
        let enemy = self.scope.find_enemy(name)?;
        if !self.actor_types.contains_key(&name.text) {
            let appearance = self.convert_appearance(enemy)?;
            let entry = ActorTypeEntry { address: Label::new(), appearance, has_record: false };
            self.actor_types.insert(name.text.clone(), entry);
        }
        Ok(self.actor_types.get_mut(&name.text).expect("it was just added"))
    }

    pub fn get_appearance(&mut self, name: &Name) -> Result<Appearance, Diagnostic> {
        Ok(self.get_entry(name)?.appearance.clone())
    }

    pub fn request_animation_timer(&mut self, name: &Name) -> Result<u8, Diagnostic> {
        match self.get_appearance(name)? {
            Appearance { frames: 0, .. } => Ok(STILL_TIMER),
            Appearance { frames, frame_time: period, .. } => {
                self.animation_timers.find(AnimationTimer { frames, period }, &name.location)
            }
        }
    }

    /// The address of an enemy's `ActorType`.
    pub fn request_actor_type(&mut self, name: &Name) -> Result<Label, Diagnostic> {
        let entry = self.get_entry(name)?;
        let address = entry.address;
        if !std::mem::replace(&mut entry.has_record, true) {
            let record = self.encode_actor_type(name)?;
            let mut data = Chunk::default();
            data.define_label(address);
            data.record(record);
            self.add_item(ItemKind::Enemy, &name.text, "", data);
        }
        Ok(address)
    }

    /// Like [`Self::request_actor_type`], but a big boss is an error.
    pub fn request_small_actor_type(&mut self, enemy: &Name) -> Result<Label, Diagnostic> {
        if self.get_appearance(enemy)?.big.is_some() {
            let help = "spawn it with `wave 1` in the timeline";
            return Err(enemy.location.error(format!("`{}` is a big boss", enemy.text)).help(help));
        }
        self.request_actor_type(enemy)
    }

    /// A `SpawnParameters` at position zero. Without `path`, the enemy uses its own or is stationary.
    pub fn encode_spawn_parameters(
        &mut self,
        name: &Name,
        path: Option<&Name>,
    ) -> Result<Record, Diagnostic> {
        let own_path = self.scope.find_enemy(name)?.path();
        let path = self.request_path(path.or(own_path.as_ref()), Script::Stand);
        Ok(Record::new(SpawnParameters::SIZE)
            .word(SpawnParameters::actor_type, self.request_actor_type(name)?)
            .word(SpawnParameters::path, path))
    }

    fn encode_actor_type(&mut self, name: &Name) -> Result<Record, Diagnostic> {
        let (enemy, appearance) = (self.scope.find_enemy(name)?, self.get_appearance(name)?);
        let settings = &enemy.settings;
        let (flags, pickup) = get_role_behaviour(settings.role);
        let can_be_destroyed = enemy.has_hits() || pickup.is_some();
        let hits = settings.hits.min(u8::MAX.into());
        let hits_per_bar_unit = if enemy.has_reserve_hits() { HITS_PER_BAR_UNIT } else { 1 };
        let bar_per_hit = u16::from(FULL_BAR) * 256 / settings.hits.div_ceil(hits_per_bar_unit);
        let death_flags = flag::MIRRORS
            | 1 << flag::BIG
            | u8::from(has_next_form(self.scope, enemy)) << flag::BOSS;
        let big_size = appearance.big.as_ref().map(|big| [big.image.width + 8, big.image.height]);
        let [width, height] = big_size.unwrap_or(settings.hit_box.map(usize::from));
        Ok(Record::new(ActorType::SIZE)
            .byte(ActorType::animation_timer, self.request_animation_timer(name)?)
            .byte(ActorType::sprite_frame, appearance.sprite_frame)
            .byte(ActorType::attribute, sprite_attribute(appearance.ink))
            .byte(ActorType::flags, flags | u8::from(appearance.big.is_some()) << flag::BIG)
            .byte(ActorType::hits, if can_be_destroyed { hits } else { 0 })
            .byte(ActorType::half_width, width / 2)
            .byte(ActorType::half_height, height / 2)
            .byte(ActorType::is_armoured, u8::from(settings.armoured))
            .byte(ActorType::pickup, pickup.map_or(0, |pickup| pickup as u8 + 1))
            .word(ActorType::score, to_bcd(settings.score))
            .word(ActorType::death, self.request_path(settings.death.as_ref(), Script::Vanish))
            .word(ActorType::bar_per_hit, if settings.role == Role::Boss { bar_per_hit } else { 0 })
            .word(ActorType::reserve_hits, settings.hits - hits)
            .byte(ActorType::death_flags, death_flags))
    }
}

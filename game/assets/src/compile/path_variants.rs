//! Gives each path an address before it is compiled.
//!
//! A path that continues from the velocity with which it is entered has one *variant* for each such
//! velocity. [`super::paths`] compiles the variants that have been requested.

use std::hash::{Hash, Hasher};

use xeo3_codegen::prelude::*;

use super::arena::Arena;
use super::path_summary::Dependence;
use crate::parse::Name;

/// What the compiler knows of an actor's motion at a point in its path.
#[derive(Clone, Copy, Debug)]
pub struct MotionState {
    /// In pixels per frame, before mirroring. `None` if it depends on the course of play.
    pub velocity: Option<[f64; 2]>,
    /// Whether it has moved since it last set the direction that it faces.
    pub has_moved: bool,
}

impl MotionState {
    pub const AT_REST: Self = Self { velocity: Some([0.0; 2]), has_moved: false };
    pub const UNKNOWN: Self = Self { velocity: None, has_moved: false };

    /// Resets the parts that statements with this `dependence` ignore.
    pub fn restrict(self, dependence: Dependence) -> Self {
        match dependence {
            Dependence::Transparent | Dependence::Independent => Self::AT_REST,
            Dependence::Velocity => Self { has_moved: false, ..self },
            Dependence::All => self,
        }
    }

    /// The state after two branches join.
    pub fn merge(self, other: Self) -> Self {
        if self.quantize().0 == other.quantize().0 {
            Self { has_moved: self.has_moved && other.has_moved, ..self }
        } else {
            Self::UNKNOWN
        }
    }

    /// Rounds away floating-point error, so that a loop that closes compares as equal.
    fn quantize(self) -> (Option<[i32; 2]>, bool) {
        let quantize_component = |component: f64| (component * f64::from(1 << 20)).round() as i32;
        (self.velocity.map(|velocity| velocity.map(quantize_component)), self.has_moved)
    }
}

impl PartialEq for MotionState {
    fn eq(&self, other: &Self) -> bool {
        self.quantize() == other.quantize()
    }
}

impl Eq for MotionState {}

impl Hash for MotionState {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.quantize().hash(hasher);
    }
}

/// A user's path, or one of those that are used where none is named.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Script {
    Named(String),
    /// Clears the horizontal mirroring, and then runs the named path.
    Unmirrored(String),
    Stand,
    Vanish,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub script: Script,
    pub entry_state: MotionState,
}

#[derive(Clone, Copy)]
pub struct Compiled {
    pub address: Label,
    /// `None` until the variant has been compiled.
    pub exit_state: Option<MotionState>,
}

impl Arena<'_> {
    /// Requests the path `name`, or else `default`, for an actor at rest. Returns its address.
    pub fn request_path(&mut self, name: Option<&Name>, default: Script) -> Label {
        let script = name.map_or(default, |name| Script::Named(name.text.clone()));
        self.request_variant(Variant { script, entry_state: MotionState::AT_REST })
    }

    pub fn request_variant(&mut self, variant: Variant) -> Label {
        let address = self.get_compiled(&variant).address;
        self.pending.push(variant);
        address
    }

    pub fn get_variant(&self, name: &Name, state: MotionState) -> Variant {
        let entry_state = state.restrict(self.summaries.get_path_dependence(name));
        Variant { script: Script::Named(name.text.clone()), entry_state }
    }

    pub fn get_compiled(&mut self, variant: &Variant) -> &mut Compiled {
        self.paths
            .entry(variant.clone())
            .or_insert_with(|| Compiled { address: Label::new(), exit_state: None })
    }
}

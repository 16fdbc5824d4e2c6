//! Periods of a program's run, in which memory can have different uses.

/// A named period of a program's run, such as its menus or its play.
///
/// A program is in one phase at a time. Sections with no phase in common may share memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Phase(&'static str);

impl Phase {
    /// The phase in which a program starts, unless [`Linker::phase`](crate::Linker::phase) sets one.
    pub const START: Self = Self("start");

    /// Phases with equal names are the same phase.
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    pub const fn name(self) -> &'static str {
        self.0
    }
}

/// Lets a single phase be passed instead of an array.
impl AsRef<[Phase]> for Phase {
    fn as_ref(&self) -> &[Self] {
        std::slice::from_ref(self)
    }
}

//! Addresses that the linker will decide.

use crate::ir::item::Item;
use std::fmt;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};

/// An address that the linker will decide.
///
/// Routines, statics, their fields and the labels in code are all of this type.
#[derive(Clone, Copy)]
pub struct Label {
    pub(crate) item: Option<&'static Item>,
    /// In an item, 0 for its start or else an exported label. Otherwise unique.
    pub(crate) id: u32,
    pub(crate) offset: i32,
}

/// A label without its offset. Differs from run to run, so never sort by it.
pub(crate) type LabelKey = (usize, u32);

impl Label {
    /// A new label, to be placed once with `{ label }:`.
    pub fn new() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        Self { item: None, id: NEXT.fetch_add(1, Ordering::Relaxed), offset: 0 }
    }

    /// The address `bytes` further on.
    #[must_use]
    pub const fn offset(self, bytes: i32) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }

    pub(crate) fn key(self) -> LabelKey {
        (self.item.map_or(0, Item::key), self.id)
    }
}

impl Default for Label {
    fn default() -> Self {
        Self::new()
    }
}

impl PartialEq for Label {
    fn eq(&self, other: &Self) -> bool {
        (self.key(), self.offset) == (other.key(), other.offset)
    }
}

impl Eq for Label {}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let owner = self.item.map_or("label", |item| item.name);
        write!(f, "{owner}#{}{:+}", self.id, self.offset)
    }
}

/// The address of a record, or of a section that exports labels.
///
/// Its fields are the addresses inside. `Label::from` gives that of the whole.
#[derive(Clone, Copy)]
pub struct WithFields<F> {
    // The prefix prevents these from shadowing a field of `F`.
    __start: Label,
    __fields: F,
}

impl<F> WithFields<F> {
    #[doc(hidden)]
    pub const fn new(start: Label, fields: F) -> Self {
        Self { __start: start, __fields: fields }
    }

    /// The address of the whole.
    pub const fn label(&self) -> Label {
        self.__start
    }
}

impl<F> Deref for WithFields<F> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.__fields
    }
}

impl<F> From<WithFields<F>> for Label {
    fn from(whole: WithFields<F>) -> Self {
        whole.label()
    }
}

/// A layout declared with `struct` in [`z80!`](crate::z80).
#[diagnostic::on_unimplemented(message = "`{Self}` is not a record declared in `z80!`")]
pub trait Record {
    /// The address of each field.
    type Fields;
}

/// A field of a record, for debuggers.
pub struct RecordField {
    pub name: &'static str,
    pub offset: usize,
    /// Its own fields, if it is a record or an array of records.
    pub fields: &'static [RecordField],
}

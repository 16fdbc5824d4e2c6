//! `Code` that counts its bytes, so that a level can be measured before it is assembled.

use xeo3_codegen::prelude::*;

use super::record::Record;

#[derive(Default)]
pub struct Chunk {
    code: Code,
    size: usize,
}

impl Chunk {
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn code(&self) -> &Code {
        &self.code
    }

    pub fn bytes(&mut self, bytes: impl IntoIterator<Item: Into<Expr>>) {
        self.code.append(code! { db ..bytes.into_iter().inspect(|_| self.size += 1); });
    }

    pub fn word(&mut self, value: impl Into<Expr>) {
        self.code.append(code! { dw { value.into() }; });
        self.size += 2;
    }

    pub fn record(&mut self, record: Record) {
        self.bytes(record.into_bytes());
    }

    pub fn append(&mut self, more: Self) {
        self.code.append(more.code);
        self.size += more.size;
    }

    /// Defines `label` as the address of the next byte.
    pub fn define_label(&mut self, label: Label) {
        self.code.append(code! { { label }: });
    }

    /// Returns a new label for the address of the next byte.
    pub fn here(&mut self) -> Label {
        let label = Label::new();
        self.define_label(label);
        label
    }
}

/// Splits `total` into counts of at most `max`.
pub fn split(total: u16, max: u8) -> impl Iterator<Item = u8> {
    (0..total).step_by(max.into()).map(move |done| (total - done).min(max.into()) as u8)
}

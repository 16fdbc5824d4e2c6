//! Builds the bytes of an engine record from the field offsets in its declaration.

use std::collections::BTreeMap;

use xeo3_codegen::prelude::*;

/// Fields that are not set are zero.
pub struct Record {
    size: usize,
    bytes: BTreeMap<usize, Expr>,
}

impl Record {
    pub fn new(size: usize) -> Self {
        Self { size, bytes: BTreeMap::new() }
    }

    pub fn byte(mut self, field: usize, value: impl Into<Expr>) -> Self {
        self.bytes.insert(field, value.into());
        self
    }

    pub fn word(self, field: usize, value: impl Into<Expr>) -> Self {
        let value = value.into();
        self.byte(field, low(value.clone())).byte(field + 1, high(value))
    }

    pub fn bytes(self, field: usize, values: impl IntoIterator<Item = u8>) -> Self {
        (field..).zip(values).fold(self, |record, (field, value)| record.byte(field, value))
    }

    pub fn nested(mut self, field: usize, inner: Self) -> Self {
        self.bytes.extend(inner.bytes.into_iter().map(|(offset, value)| (field + offset, value)));
        self
    }

    pub fn into_bytes(mut self) -> impl Iterator<Item = Expr> {
        (0..self.size).map(move |offset| self.bytes.remove(&offset).unwrap_or_else(|| 0.into()))
    }

    pub fn code(self) -> Code {
        code! { db ..self.into_bytes(); }
    }
}

/// Converts to binary-coded decimal.
pub fn to_bcd(value: u16) -> u16 {
    (0..4).map(|digit| (value / 10_u16.pow(digit) % 10) << (4 * digit)).sum()
}

/// Centres `text` in `width` characters.
pub fn encode_label(text: &str, width: usize) -> Vec<u8> {
    format!("{text:^width$}").into_bytes()
}

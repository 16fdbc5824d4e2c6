//! Arithmetic on addresses, kept symbolic until link time.

use crate::integer::with_integer_types;
use crate::{Integer, Label, Section, WithFields};
use std::ops;
use std::sync::Arc;
use xeo3_codegen_isa::{BinaryOp, UnaryOp};

/// A number that may depend on where sections are placed.
///
/// Integers, labels and sections convert to it, and Rust's operators work on it.
#[derive(Clone, Debug)]
pub struct Expr(pub(crate) Node);

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Number(i64),
    /// A character that has no value, as the Spectrum's codes above ASCII are not Unicode's.
    NonAscii(char),
    Label(Label),
    Section(Section),
    /// The stored copy of the overlay that holds an address.
    Stored(Arc<Expr>),
    Unary(UnaryOp, Arc<Expr>),
    Binary(BinaryOp, Arc<[Expr; 2]>),
}

impl Expr {
    pub(crate) const ZERO: Self = Self(Node::Number(0));

    /// The value, if it depends on no address.
    pub fn constant(&self) -> Option<i64> {
        match self.0 {
            Node::Number(value) => Some(value),
            _ => None,
        }
    }

    pub(crate) fn unary(self, operator: UnaryOp) -> Self {
        let folded = self.constant().and_then(|value| operator.apply(value));
        Self(folded.map_or_else(|| Node::Unary(operator, Arc::new(self)), Node::Number))
    }

    pub(crate) fn binary(self, operator: BinaryOp, right: Self) -> Self {
        let folded = self.constant().zip(right.constant()).and_then(|(a, b)| operator.apply(a, b));
        Self(folded.map_or_else(|| Node::Binary(operator, Arc::new([self, right])), Node::Number))
    }

    /// Visits each label and section in the expression.
    pub(crate) fn for_each_address<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        match &self.0 {
            Node::Number(_) | Node::NonAscii(_) => {}
            Node::Label(_) | Node::Section(_) => visit(self),
            Node::Unary(_, inner) | Node::Stored(inner) => inner.for_each_address(visit),
            Node::Binary(_, sides) => sides.iter().for_each(|side| side.for_each_address(visit)),
        }
    }

    /// Visits each whole address in the expression: `TABLE + 1` in `high(TABLE + 1)`.
    pub(crate) fn for_each_pointer(&self, visit: &mut impl FnMut(&Self)) {
        match &self.0 {
            _ if self.base().is_some() => visit(self),
            Node::Unary(UnaryOp::Bank | UnaryOp::Size, _) => {}
            Node::Unary(_, inner) => inner.for_each_pointer(visit),
            Node::Binary(_, sides) => sides.iter().for_each(|side| side.for_each_pointer(visit)),
            _ => {}
        }
    }

    /// The label or section that this address is an offset from.
    pub(crate) fn base(&self) -> Option<&Self> {
        match &self.0 {
            Node::Label(_) | Node::Section(_) | Node::Stored(_) => Some(self),
            Node::Binary(operator, sides) => match (operator, sides[0].base(), sides[1].base()) {
                (BinaryOp::Add | BinaryOp::Subtract, base, None) | (BinaryOp::Add, None, base) => {
                    base
                }
                _ => None,
            },
            _ => None,
        }
    }
}

/// The high byte of a word.
pub fn high(word: impl Into<Expr>) -> Expr {
    word.into().unary(UnaryOp::High)
}

/// The low byte of a word.
pub fn low(word: impl Into<Expr>) -> Expr {
    word.into().unary(UnaryOp::Low)
}

/// The bank of the section that holds an address; of a mirrored one, the lowest.
pub fn bank(address: impl Into<Expr>) -> Expr {
    address.into().unary(UnaryOp::Bank)
}

/// The length of the section that holds an address.
pub fn size(address: impl Into<Expr>) -> Expr {
    address.into().unary(UnaryOp::Size)
}

/// The copy from which a `stored` or `packed` section is loaded. `bank` and `size` apply to it.
pub fn stored(section: impl Into<Expr>) -> Expr {
    Expr(Node::Stored(Arc::new(section.into())))
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl From<$integer> for Expr {
            fn from(value: $integer) -> Self {
                Self(Node::Number(value.to_i64()))
            }
        }
    )*};
}
with_integer_types!(integers);

impl From<bool> for Expr {
    fn from(value: bool) -> Self {
        u8::from(value).into()
    }
}

impl From<char> for Expr {
    fn from(character: char) -> Self {
        match character.is_ascii() {
            true => u32::from(character).into(),
            false => Self(Node::NonAscii(character)),
        }
    }
}

impl From<Label> for Expr {
    fn from(label: Label) -> Self {
        Self(Node::Label(label))
    }
}

impl<F> From<WithFields<F>> for Expr {
    fn from(whole: WithFields<F>) -> Self {
        whole.label().into()
    }
}

impl From<Section> for Expr {
    fn from(section: Section) -> Self {
        Self(Node::Section(section))
    }
}

impl<T: Clone + Into<Expr>> From<&T> for Expr {
    fn from(value: &T) -> Self {
        value.clone().into()
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $operator:ident,)*) => {$(
        operators!(@one [] Expr, $name $method $operator);
        operators!(@one [] Label, $name $method $operator);
        operators!(@one [] &Section, $name $method $operator);
        operators!(@one [F] WithFields<F>, $name $method $operator);
    )*};
    (@one [$($generic:ident)?] $left:ty, $name:ident $method:ident $operator:ident) => {
        impl<R: Into<Expr>, $($generic)?> ops::$name<R> for $left {
            type Output = Expr;

            fn $method(self, right: R) -> Expr {
                Expr::binary(self.into(), BinaryOp::$operator, right.into())
            }
        }
    };
}

operators! {
    Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide, Rem rem Remainder,
    Shl shl ShiftLeft, Shr shr ShiftRight, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor,
}

impl ops::Neg for Expr {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(UnaryOp::Negate)
    }
}

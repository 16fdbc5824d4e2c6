//! Options whose value is one of a list of names.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

/// The name of a value, the value, and its help text.
pub type Choice<T> = (&'static str, T, &'static str);

pub fn create_choice_parser<T: Copy + Send + Sync>(
    choices: &'static [Choice<T>],
) -> impl TypedValueParser<Value = T> {
    let values = choices.iter().map(|&(name, _, help)| match help {
        "" => PossibleValue::new(name),
        _ => PossibleValue::new(name).help(help),
    });
    PossibleValuesParser::new(values).map(|name| {
        choices.iter().find(|choice| choice.0 == name).expect("clap validated the name").1
    })
}

//! The one line of BASIC that starts a tape.

pub const LINE: u16 = 10;

const VAL: u8 = 0xB0;
const CODE: u8 = 0xAF;
const USR: u8 = 0xC0;
const INK: u8 = 0xD9;
const PAPER: u8 = 0xDA;
const BORDER: u8 = 0xE7;
const LOAD: u8 = 0xEF;
const RANDOMIZE: u8 = 0xF9;
const CLEAR: u8 = 0xFD;
const ENTER: u8 = 0x0D;

/// Encodes `keywords` and then `number`. With `VAL`, the number needs no hidden binary form.
fn encode_statement(keywords: &[u8], number: u16) -> Vec<u8> {
    [keywords, &[VAL], format!("\"{number}\"").as_bytes()].concat()
}

/// A program that blacks the screen, loads the next `CODE` at `address` and calls it.
pub fn generate_basic_loader(address: u16) -> Vec<u8> {
    let statements = [
        encode_statement(&[BORDER], 0),
        encode_statement(&[PAPER], 0),
        encode_statement(&[INK], 7),
        encode_statement(&[CLEAR], address - 1),
        vec![LOAD, b'"', b'"', CODE],
        encode_statement(&[RANDOMIZE, USR], address),
    ];
    let mut text = statements.join(&b':');
    text.push(ENTER);
    [&LINE.to_be_bytes()[..], &(text.len() as u16).to_le_bytes(), &text].concat()
}

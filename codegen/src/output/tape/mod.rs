//! A `.tap` file of standard blocks: BASIC, a loader, an image, and the banks, packed.

mod basic;
mod loader;

pub use loader::test_paging;

use crate::{Errors, Image, SourceLocation};
use loader::{LOADER_ADDRESS, Part};

const HEADER_FLAG: u8 = 0x00;
const DATA_FLAG: u8 = 0xFF;
const PROGRAM: u8 = 0;
const CODE: u8 = 3;
const SCREEN_SIZE: usize = 6912;
const NAME_LENGTH: usize = 10;
/// What the ROM puts in the unused word of a `CODE` header.
const UNUSED: u16 = 0x8000;

/// What a tape shows. Each image is the 6,912 bytes of a screen, or empty. Without `loading` the
/// screen stays black, and without a notice the loader prints a line of text.
#[derive(Clone, Debug, Default)]
pub struct TapeCover {
    /// Printable ASCII, `£` and `©`. The tape holds the first ten characters.
    pub name: String,
    pub loading: Vec<u8>,
    /// Shown on a 48K, or with paging locked.
    pub wrong_machine: Vec<u8>,
    pub tape_error: Vec<u8>,
}

impl TapeCover {
    fn check_images(&self, source: SourceLocation, errors: &mut Errors) {
        let Self { loading, wrong_machine, tape_error, .. } = self;
        for (field, image) in
            [("loading", loading), ("wrong_machine", wrong_machine), ("tape_error", tape_error)]
        {
            if ![0, SCREEN_SIZE].contains(&image.len()) {
                let size = image.len();
                errors.add(
                    source,
                    format!(
                        "`TapeCover::{field}` has {size} bytes, expected {SCREEN_SIZE} or none"
                    ),
                );
            }
        }
    }

    /// Returns the name in the Spectrum's character set, padded with spaces.
    fn encode_name(&self) -> Result<[u8; NAME_LENGTH], String> {
        let mut name = [b' '; NAME_LENGTH];
        for (byte, character) in name.iter_mut().zip(self.name.chars()) {
            *byte = match character {
                ' '..='~' => character as u8,
                '£' => 0x60,
                '©' => 0x7F,
                _ => {
                    return Err(format!(
                        "`TapeCover::name` has {character:?}, which the Spectrum cannot print"
                    ));
                }
            };
        }
        Ok(name)
    }
}

impl Image {
    /// A tape that starts the program with memory as in its snapshots, except for the first
    /// screen, whose attributes are black and whose pixels hold the loader's final stage.
    ///
    /// Bank 7 and the rest of bank 5 must together pack into about 6,000 bytes.
    #[track_caller]
    pub fn tap(&self, cover: &TapeCover) -> Result<Vec<u8>, Errors> {
        let source = SourceLocation::caller();
        let mut errors = Errors::default();
        cover.check_images(source, &mut errors);
        let name = cover.encode_name().map_err(|message| errors.add(source, message));
        let name = errors.into_result(name.unwrap_or_default())?;

        let mut parts =
            Vec::from_iter((!cover.loading.is_empty()).then(|| Part::from_image(&cover.loading)));
        parts.extend(
            loader::PAGED_BANKS.map(|bank| Part::from_bank(bank, &self.banks()[bank as usize])),
        );
        let final_stage = loader::generate_final_stage(self, source)?;
        let loader = loader::generate_loader(cover, &parts, &final_stage, source)?;
        let basic = basic::generate_basic_loader(LOADER_ADDRESS);

        let mut file = Vec::new();
        let words = [basic::LINE, basic.len() as u16];
        add_file(&mut file, PROGRAM, name, words, &basic);
        add_file(&mut file, CODE, name, [LOADER_ADDRESS, UNUSED], &loader);
        parts.iter().for_each(|part| add_block(&mut file, DATA_FLAG, &part.packed));
        add_block(&mut file, DATA_FLAG, &[final_stage.bank_2, final_stage.code].concat());
        Ok(file)
    }
}

/// A header and its data. The meaning of `words` depends on the kind.
fn add_file(file: &mut Vec<u8>, kind: u8, name: [u8; NAME_LENGTH], words: [u16; 2], data: &[u8]) {
    let mut header = vec![kind];
    header.extend(name);
    header.extend([data.len() as u16, words[0], words[1]].into_iter().flat_map(u16::to_le_bytes));
    add_block(file, HEADER_FLAG, &header);
    add_block(file, DATA_FLAG, data);
}

fn add_block(file: &mut Vec<u8>, flag: u8, data: &[u8]) {
    file.extend((data.len() as u16 + 2).to_le_bytes());
    file.push(flag);
    file.extend(data);
    file.push(data.iter().fold(flag, |parity, byte| parity ^ byte));
}

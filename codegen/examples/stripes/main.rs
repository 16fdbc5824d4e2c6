//! Writes the tutorial's program to the snapshot that the argument names.

mod program;

use std::{env, error::Error, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let path = env::args().nth(1).ok_or("name the .z80 file to write")?;
    let image = program::link()?;
    fs::write(path, image.z80())?;
    print!("{}", image.lst());
    Ok(())
}

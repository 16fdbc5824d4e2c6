//! A temporary home directory, so that Fuse finds ROMs and none of the user's settings.

use std::{fs, path::Path};

use anyhow::Result;
use tempfile::TempDir;
use xeo3_machine::BANK_SIZE;

const ROMS: [&str; 10] = [
    "48", "128-0", "128-1", "plus3-0", "plus3-1", "plus3-2", "plus3-3", "128p-0", "128p-1", "trdos",
];

pub struct Home(TempDir);

impl Home {
    pub fn new() -> Result<Self> {
        let home = tempfile::tempdir()?;
        let roms = home.path().join(".spectrum-roms");
        fs::create_dir(&roms)?;
        for name in ROMS {
            fs::write(roms.join(format!("{name}.rom")), [0xFF; BANK_SIZE])?;
        }
        Ok(Self(home))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

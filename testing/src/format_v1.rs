//! The sources that `xeo3 new` wrote in the first release. Every later version must build them.

use ruzstd::decoding::StreamingDecoder;
use tempfile::TempDir;

/// Extracts the sources to a new temporary game directory.
pub fn extract_sources() -> TempDir {
    let archive = StreamingDecoder::new(include_bytes!("format_v1.tar.zst").as_slice()).unwrap();
    let directory = TempDir::new().unwrap();
    tar::Archive::new(archive).unpack(&directory).unwrap();
    directory
}

//! Which paths are in a game's source tree.

use std::fs;

use xeo3_assets::source_tree::is_source_path;

use crate::sample::*;

#[test]
fn source_path_is_recognised_in_any_spelling() {
    let sample = Sample::new();
    fs::rename(sample.path("gfx"), sample.path("GFX")).unwrap();
    fs::hard_link(sample.path(SCRIPT), sample.path("linked.txt")).unwrap();
    for (path, expected) in [
        ("GFX/ship.png", true),
        ("gfx/Ship.png", true),
        ("sound/../levels/new/more.path", true),
        ("linked.txt", true),
        ("levels.png", false),
        ("levels/../target/gfx/ship.png", false),
    ] {
        assert_eq!(is_source_path(sample.root(), &sample.root().join(path)), expected, "{path}");
    }
}

#[cfg(unix)]
#[test]
fn source_path_is_recognised_through_symbolic_links() {
    let sample = Sample::new().with_file("art/sheet.png", "").with_file("other/one.png", "");
    for (target, link) in [
        ("../art", "gfx/art"),
        ("../other/one.png", "gfx/one.png"),
        ("../other/two.png", "gfx/two.png"),
        ("gfx/new.png", "output.png"),
    ] {
        std::os::unix::fs::symlink(target, sample.path(link)).unwrap();
    }
    for path in ["art/sheet.png", "art/new.png", "other/one.png", "other/two.png", "output.png"] {
        assert!(is_source_path(sample.root(), &sample.path(path)), "{path}");
    }
    assert!(!is_source_path(sample.root(), &sample.path("other/three.png")));
}

//! The sprite cache's least-recently-used list.

use std::collections::VecDeque;

use fastrand::Rng;
use xeo3_engine::gameplay::actor::ACTORS;
use xeo3_engine::render::sprites::cache::{
    ENTRY_BY_SPRITE_FRAME, FIRST_ENTRY, empty_cache, load, touch,
};
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::limits::CACHE_ENTRY_COUNT;
use xeo3_machine::{Machine, Model};
use xeo3_studio::Session;

use xeo3_testing::driver::GameDriver;
use xeo3_testing::sources::{Built, Sources};

/// What the original's move-to-front took.
const KAYS_T: u32 = 115;
const RET_T: u32 = 10;

/// The entry of a trimmed frame is stored complemented.
fn decode_entry(value: u8) -> u8 {
    if value as i8 > 0 { !value } else { value }
}

fn with_empty_cache(built: &Built) -> Machine {
    let mut machine = Session::new(&built.game, Model::Spectrum128).machine;
    machine.page(LOGIC_BANK);
    machine.call(built.game.image.address(empty_cache)).unwrap();
    machine
}

#[test]
fn cache_evicts_least_recently_used_entry() {
    // The cache's table is only as long as the game's sprite frames need.
    let (mut sources, mut rng) = (Sources::new("", ""), Rng::with_seed(0));
    let (mut script, mut enemies) = (String::from("at column 40\n"), String::new());
    for name in ["a", "b", "c", "d", "e", "f"] {
        sources = sources.noise(name, 16, 2, &mut rng);
        script += &format!("wave 1 {name} on left\n");
        enemies += &format!("[{name}]\nsprite = 'test/{name}'\n");
    }
    let built = sources
        .file("levels/test/level.path", &script)
        .file("levels/test/enemies.toml", &enemies)
        .build();
    let image = &built.game.image;
    for (seed, sprite_frames) in [(1, 14), (2, 16), (3, 24), (4, 90)] {
        let (mut machine, mut rng) = (with_empty_cache(&built), Rng::with_seed(seed));
        let (mut by_recency, mut evictions) = (VecDeque::new(), 0);
        for _ in 0..3000 {
            let request = image.address(ENTRY_BY_SPRITE_FRAME)
                + 256 * rng.u16(..8)
                + rng.u16(1..=sprite_frames);
            let index = by_recency.iter().position(|(known, _)| *known == request);
            let mut entry = decode_entry(machine.peek(request));
            assert_eq!(index.map_or(0, |index| by_recency[index].1), entry);
            if let Some(index) = index {
                by_recency.remove(index);
            } else {
                machine.edit_registers(|it| it.hl = request);
                machine.call(image.address(load)).unwrap();
                entry = machine.registers().a();
                if by_recency.len() == CACHE_ENTRY_COUNT {
                    assert_eq!(by_recency.pop_back().unwrap().1, entry);
                    evictions += 1;
                }
                assert!(by_recency.iter().all(|(_, used)| *used != entry));
            }
            by_recency.push_front((request, entry));
            machine.edit_registers(|it| it.set_a(entry));
            machine.call(image.address(touch)).unwrap();
        }
        assert_eq!(evictions > 0, 8 * usize::from(sprite_frames) > CACHE_ENTRY_COUNT);
    }
}

#[test]
fn cache_keeps_entries_drawn_in_every_frame() {
    let mut rng = Rng::with_seed(1);
    let built = crate::pictures::create_traffic(10, &mut rng).build();
    let mut driver = GameDriver::new(&built);
    let (x, sprite_frame) =
        (driver.read_byte(ACTORS.x.position), driver.read_byte(ACTORS.sprite_frame));
    let ships = ENTRY_BY_SPRITE_FRAME + 256 * usize::from(x % 8) + usize::from(sprite_frame);
    let (miss, entry) = (driver.locate(load), driver.read_byte(ships.clone()));
    let mut misses = 0;
    for _ in 0..1000 {
        driver
            .machine
            .run_frame_observed(&mut |_, step| misses += usize::from(step.location == miss));
        assert_eq!(driver.read_byte(ships.clone()), entry);
    }
    assert!(entry != 0 && misses > CACHE_ENTRY_COUNT, "entry {entry}, {misses} misses");
}

#[test]
fn move_to_front_beats_original_at_every_position() {
    let built = Sources::new("", "").build();
    let mut machine = with_empty_cache(&built);
    // The oldest, the newest, and one from the middle.
    let times = [0, 0, CACHE_ENTRY_COUNT / 2].map(|index| {
        machine.edit_registers(|it| it.set_a((FIRST_ENTRY + index) as u8));
        machine.call(built.game.image.address(touch)).unwrap() - RET_T
    });
    assert!(times[0] < KAYS_T && times == [times[0]; 3], "{times:?}");
}

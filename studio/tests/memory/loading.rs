//! What the Z80 unpacks is what the sources say.

use fastrand::Rng;
use xeo3_codegen::Label;
use xeo3_engine::base::state::{ARENA, LEVEL, OUTCOME, Outcome, PLAYER, get_rule_address};
use xeo3_engine::gameplay::big_boss::BIG_BOSS;
use xeo3_engine::render::sprites::shift::get_sprite_frame_address;
use xeo3_engine::runtime::loader::{load_level, unload_level};
use xeo3_format::banks::PAGED_SLOT;
use xeo3_format::records::{Rules, SpriteFrame};
use xeo3_format::terrain::{MAX_TILES, TILE_SIZE, TerrainHeader};
use xeo3_game::Game;
use xeo3_machine::Model;
use xeo3_studio::Session;
use xeo3_testing::sources::{BLACK, CLEAR, SHIPPED, ink};

use crate::support::*;

const T_STATES_PER_SECOND: u64 = 3_546_900;

#[test]
fn every_tile_of_a_packed_map_is_drawn() {
    let map = create_map(360, 2, MAX_TILES - 1, 1);
    for column in [30, 140, 250, 359] {
        let names = ["one", "two", "three"];
        let sources = names.iter().fold(create_game(&names), |it, name| set_map(it, name, &map));
        let game = stop_at(sources, "one", column).build().game;
        assert!(
            game.image.sections().iter().all(|it| it.name != "terrain of one"),
            "it is not packed"
        );
        assert_shows_map(&game, &map, column);
    }
}

/// Each pixel is `None` if transparent, or else whether it has ink.
type Frame = [[Option<bool>; 16]; 16];

/// Blobs and rings with a black outline, sometimes with stray pixels, or a uniform frame.
fn create_frame(index: usize, random: &mut Rng) -> Frame {
    if let Some(&pixel) = [Some(false), Some(true), None].get(index) {
        return [[pixel; 16]; 16];
    }
    let [x0, y0, radius, hole] = [2..14, 2..14, 3..10, 0..6].map(|range| random.i32(range));
    let noise_period = random.u32(4..200);
    std::array::from_fn(|y| {
        std::array::from_fn(|x| match ((x as i32 - x0).pow(2) + (y as i32 - y0).pow(2)).isqrt() {
            _ if random.u32(..noise_period) == 0 => {
                [None, Some(false), Some(true)][random.usize(..3)]
            }
            distance if distance > radius => None,
            distance => Some((hole..radius).contains(&distance)),
        })
    })
}

fn encode_frame(frame: &Frame, is_masked: bool) -> Vec<u8> {
    let encode_plane = |is_set: &dyn Fn(Option<bool>) -> bool| {
        frame.map(|line| line.iter().fold(0_u16, |word, &it| word << 1 | u16::from(is_set(it))))
    };
    let planes =
        [encode_plane(&|it| it == Some(true)), encode_plane(&|it| it.is_none() || !is_masked)];
    planes.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[test]
fn sprite_frames_and_masks_are_loaded_exactly() {
    let (mut random, mut sources) = (Rng::with_seed(1), create_game(&["one", "two"]));
    let (mut enemies, mut script, mut expected) =
        (String::new(), String::from("at column 40\n"), vec![]);
    for (index, is_masked) in [true, false, true, true, true].into_iter().enumerate() {
        let frames: Vec<Frame> = (0..16).map(|index| create_frame(index, &mut random)).collect();
        sources = sources.image(&format!("blob{index}"), [256, 16], |x, y| {
            let pixel = frames[x as usize / 16][y as usize][x as usize % 16];
            pixel.map_or(CLEAR, |has_ink| if has_ink { ink(2) } else { BLACK })
        });
        enemies += &format!("[blob{index}]\nsprite = 'test/blob{index}'\nmasked = {is_masked}\n");
        script += &format!("wave 1 blob{index} on left\n");
        expected.push(
            frames.iter().flat_map(|frame| encode_frame(frame, is_masked)).collect::<Vec<_>>(),
        );
    }
    let built = sources
        .file("levels/one/blobs.toml", &enemies)
        .file("levels/one/blobs.path", &script)
        .build();
    let session = Session::playing(&built.game, Model::Spectrum128);
    let length = built.game.memory.levels[0].sprite_frames.used * SpriteFrame::SIZE;
    let loaded = &session.read_bytes(get_sprite_frame_address(1))[..length];
    for (index, frames) in expected.iter().enumerate() {
        assert!(loaded.windows(frames.len()).any(|actual| actual == frames), "blob{index}");
    }
}

#[test]
fn packed_tune_plays_like_an_unpacked_one() {
    let record = |tune: &str, is_packed: bool| {
        let mut sources = create_game(&["one", "two"]);
        let other_tune = if is_packed { "hive" } else { tune };
        for key in ["title", "game_over", "ending"].into_iter().filter(|_| !is_packed) {
            sources = sources.rule(key, &format!("{tune:?}"));
        }
        let built = sources
            .file("levels/one/level.toml", &format!("name = 'One'\nmusic = '{tune}'"))
            .file("levels/two/level.toml", &format!("name = 'Two'\nmusic = '{other_tune}'"))
            .build();
        let stored_name = format!("stored(tune.{tune})");
        assert_eq!(built.game.image.sections().iter().any(|it| it.name == stored_name), is_packed);
        let mut session = Session::new(&built.game, Model::Spectrum128);
        let mut states: Vec<[u8; 16]> = Vec::new();
        for _ in 0..300 {
            session.run_frame(&[]);
            states.push(session.machine.ay_registers());
        }
        // The packed tune starts later.
        states.dedup();
        states.retain(|registers| registers[8..11] != [0; 3]);
        states[..100].to_vec()
    };
    assert_eq!(record("ice", true), record("ice", false));
}

/// A machine in the menus, on which levels can be loaded in any order.
#[derive(Clone)]
struct LevelLoader<'a>(Session<'a>);

impl<'a> LevelLoader<'a> {
    fn new(game: &'a Game, model: Model) -> Self {
        let mut session = Session::new(game, model);
        session.write_bytes(get_rule_address(Rules::first_level), &[1]);
        // Routines of other phases have the same address.
        let (entry, code) = (game.image.address(load_level), game.image.bytes(load_level));
        while session.machine.pc() != entry || !session.read_bytes(load_level).starts_with(code) {
            session.machine.step();
        }
        Self(session)
    }

    /// Returns the T-states of the unloading and of the loading.
    fn load(&mut self, level_index: usize) -> [u64; 2] {
        self.0.write_bytes(PLAYER.level, &[level_index as u8]);
        [unload_level, load_level].map(|routine| self.call(routine))
    }

    /// Returns the T-states that `routine` took, with the interrupts.
    fn call(&mut self, routine: Label) -> u64 {
        let machine = &mut self.0.machine;
        let start = machine.total_t();
        let call = machine.begin_call(self.0.game.image.address(routine)).unwrap();
        while !machine.has_returned(call) {
            assert!(machine.total_t() - start < 10 * T_STATES_PER_SECOND, "it does not return");
            machine.step();
        }
        machine.total_t() - start
    }

    /// The bytes of the buffers that the level uses.
    fn read_buffers(&self, level_index: usize) -> [Vec<u8>; 3] {
        let (session, usage) = (&self.0, &self.0.game.levels[level_index].usage);
        let terrain_start = usize::from(session.read_word(LEVEL.terrain) - PAGED_SLOT)
            + TerrainHeader::SIZE
            - usage.map_size;
        let terrain = &session.machine.bank(session.read_byte(LEVEL.terrain_bank))[terrain_start..];
        [
            &session.read_bytes(ARENA)[..usage.script_size],
            &session.read_bytes(get_sprite_frame_address(1))[..usage.graphics_size()],
            &terrain[..usage.map_size + (usage.tile_count + 1) * TILE_SIZE],
        ]
        .map(<[u8]>::to_vec)
    }
}

/// Loads each level of `game` after each, all on one machine, and asserts that the result equals that
/// of loading it first. Returns the T-states of each unloading and loading.
fn load_each_pair_of_levels(game: &Game, model: Model) -> Vec<[u64; 2]> {
    let (mut loader, indexes) = (LevelLoader::new(game, model), 0..game.levels.len());
    let load_first = |index: usize| {
        let mut loader = loader.clone();
        loader.load(index);
        loader.read_buffers(index)
    };
    let expected: Vec<_> = indexes.clone().map(load_first).collect();
    let pairs = indexes.clone().flat_map(|one| (one..indexes.end).flat_map(move |it| [one, it]));
    let times = pairs.chain([0]).map(|index| {
        let time = loader.load(index);
        assert!(loader.read_buffers(index) == expected[index], "level {}", index + 1);
        println!("level {} on {model:?}: {time:?} T-states", index + 1);
        time
    });
    times.collect()
}

#[test]
fn shipped_levels_load_in_any_order_within_a_second() {
    for model in [Model::Spectrum128, Model::Plus3] {
        for [unloading, loading] in load_each_pair_of_levels(&SHIPPED.game, model) {
            assert!(loading <= T_STATES_PER_SECOND, "{loading} T-states on {model:?}");
            assert!(unloading <= T_STATES_PER_SECOND * 2 / 3, "{unloading} T-states on {model:?}");
        }
    }
}

/// Terrain and big bosses share their memory with the store's tail, which the last level is in.
#[test]
fn playing_to_each_boss_leaves_the_other_levels_intact() {
    let game = &SHIPPED.game;
    let first_loader = LevelLoader::new(game, Model::Spectrum128);
    let mut loader = first_loader.clone();
    loader.0.write_bytes(get_rule_address(Rules::is_invincible), &[1]);
    let mut boss_frame_count = 0;
    for (index, level) in game.levels.iter().enumerate() {
        assert!(loader.0.wait_for_play());
        let mut expected = first_loader.clone();
        expected.load(index);
        assert!(loader.read_buffers(index) == expected.read_buffers(index), "level {}", index + 1);

        let session = &mut loader.0;
        session.write_bytes(
            PLAYER.checkpoint,
            &level.layout.checkpoints.last().unwrap().to_le_bytes(),
        );
        session.write_bytes(PLAYER.lives, &[9]);
        session.write_bytes(OUTCOME, &[Outcome::Died as u8]);
        for _ in 0..1000 {
            session.run_frame(&[]);
            boss_frame_count += usize::from(session.read_word(BIG_BOSS.actor) != 0);
        }
        session.write_bytes(OUTCOME, &[Outcome::Cleared as u8]);
        session.run_frames(10, &[]);
    }
    assert!(boss_frame_count > 0);
}

/// Each has hand-drawn masks, escaped tiles, parts that are split or shared, or no contents.
#[test]
fn unusual_levels_load_in_any_order() {
    let names = ["sprites", "tiles", "same_tiles", "scripts", "empty"];
    let mut sources =
        add_sprites(add_sprites(create_game(&names), "sprites", 70, 1), "scripts", 60, 2);
    let map = create_map(700, 2, MAX_TILES - 1, 1);
    sources = set_map(set_map(sources, "tiles", &map), "same_tiles", &map);
    sources =
        set_map(add_long_path(sources, "scripts", 700, 1), "scripts", &create_map(600, 2, 9, 2));
    load_each_pair_of_levels(&sources.build().game, Model::Spectrum128);
}

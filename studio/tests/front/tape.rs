//! The tape, and the wrong machine. The ignored tests need a `python3` that has SkoolKit.

use std::process::Command;
use std::sync::LazyLock;

use xeo3_format::screen::{BITMAP_SIZE, SCREEN_SIZE};
use xeo3_game::{Game, Options};
use xeo3_machine::{BANK_SIZE, Bank, Key, Machine, Model};

use crate::driver::{MenuDriver, TITLE, get_game};
use crate::mock_tape::MockTapeLoader;
use xeo3_testing::sources::{Built, get_project_root};

const LOADING_FRAMES: u64 = 600;
const BASIC_ROM: u8 = 0x10;
const PAGING_LOCK: u8 = 0x20;
/// The program and the loader, each with a header.
const BLOCKS_FOR_BASIC: usize = 4;

static SHIPPED: LazyLock<Built> =
    LazyLock::new(|| Built::from(&get_project_root(), &Options::default()));

fn encode_tape(game: &Game) -> Vec<u8> {
    game.image.tap(&game.cover).unwrap()
}

fn create_random_machine(model: Model) -> Machine {
    let mut rng = fastrand::Rng::with_seed(2);
    Machine::from_banks(model, &[(); 8].map(|()| std::array::from_fn(|_| rng.u8(..))))
}

/// Does what the tape's BASIC would: loads the loader and calls it.
fn call_loader(machine: &mut Machine, loader: &mut MockTapeLoader) {
    let (header, code) = (&loader.blocks[2], &loader.blocks[3]);
    let address = u16::from_le_bytes([header[14], header[15]]);
    machine.poke_bytes(address, &code[1..code.len() - 1]);
    machine.page(BASIC_ROM);
    machine.edit_registers(|it| (it.pc, it.sp, it.iy) = (address, address - 24, 0x5C3A));
    loader.blocks_read = BLOCKS_FOR_BASIC;
}

fn create_driver(machine: Machine) -> MenuDriver {
    let mut driver = MenuDriver::power_on(machine.model(), None);
    driver.machine = machine;
    driver
}

fn assert_memory_matches_game<'a>(game: &Game, bank_of: impl Fn(u8) -> &'a [u8]) {
    for (bank, built) in (0..).zip(game.image.banks()) {
        let start = if bank == 5 { BITMAP_SIZE } else { 0 };
        assert!(bank_of(bank)[start..] == built[start..], "bank {bank} differs");
    }
}

fn assert_loads(game: &Game, mut machine: Machine, mut loader: MockTapeLoader) {
    assert!(
        loader.run(&mut machine, LOADING_FRAMES, game.image.entry()),
        "the game does not start"
    );
    assert_memory_matches_game(game, |bank| machine.bank(bank));
    create_driver(machine).wait_for_text(TITLE);
}

fn assert_shows_wrong_machine_notice(machine: Machine) {
    let mut driver = create_driver(machine);
    driver.wait_for_text("NEEDS A 128K SPECTRUM");
    driver.run_frames(50, &[Key::Space]);
    driver.assert_shows("LOAD XEO3.Z80");
}

#[test]
fn tape_loads_snapshot_memory_within_ten_minutes() {
    let loader = MockTapeLoader::new(&encode_tape(&SHIPPED.game));
    println!("the tape plays for {:.0} s", loader.duration_seconds());
    assert!(loader.duration_seconds() < 600.0);
    for model in Model::ALL_50_HZ {
        let (mut machine, mut loader) = (create_random_machine(model), loader.clone());
        call_loader(&mut machine, &mut loader);
        assert_loads(&SHIPPED.game, machine, loader);
    }
}

#[test]
fn loading_screen_is_shown_while_banks_load() {
    let (mut machine, mut loader) =
        (Machine::new(Model::Plus3), MockTapeLoader::new(&encode_tape(get_game())));
    call_loader(&mut machine, &mut loader);
    while loader.blocks_read < loader.blocks.len() - 1 {
        loader.run(&mut machine, 1, 0);
    }
    assert!(machine.bank(5)[..SCREEN_SIZE] == get_game().cover.loading);
    assert!(machine.bank(7).iter().all(|&byte| byte == 0), "a +3's ROM still has a use for bank 7");
    create_driver(machine).assert_shows("LOADING...");
}

#[test]
fn loader_reports_error_in_any_block() {
    let intact = MockTapeLoader::new(&encode_tape(get_game()));
    for damaged in BLOCKS_FOR_BASIC..intact.blocks.len() {
        let (mut machine, mut loader) = (Machine::new(Model::Spectrum128), intact.clone());
        loader.blocks[damaged][2] ^= 1;
        call_loader(&mut machine, &mut loader);
        assert!(!loader.run(&mut machine, 150, get_game().image.entry()));
        create_driver(machine).assert_shows("TAPE LOADING ERROR");
    }
}

#[test]
fn tape_and_snapshot_show_notice_when_paging_is_locked() {
    let mut snapshot = MenuDriver::power_on(Model::Spectrum128, None).machine.clone();
    let mut tape = create_random_machine(Model::Spectrum128);
    call_loader(&mut tape, &mut MockTapeLoader::new(&encode_tape(get_game())));
    for machine in [&mut snapshot, &mut tape] {
        machine.page(PAGING_LOCK | BASIC_ROM);
        assert_shows_wrong_machine_notice(machine.clone());
    }
}

#[test]
fn notice_is_hidden_on_128k_machine() {
    let mut driver = MenuDriver::power_on(Model::Spectrum128, None);
    for _ in 0..30 {
        assert!(!driver.is_text_shown("128K"));
        driver.run_frame(&[]);
    }
}

/// Returns the standard output of a Python program.
fn run_python(program: &str, arguments: &[&str]) -> Vec<u8> {
    let output = Command::new("python3").args(["-c", program]).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn load_rom(name: &str) -> Bank {
    let program = "import pkgutil, sys
sys.stdout.buffer.write(pkgutil.get_data('skoolkit', f'resources/{sys.argv[1]}.rom'))";
    run_python(program, &[name]).try_into().unwrap()
}

/// Boots a machine and types `keys`, slowly enough for BASIC. `+` joins keys and `.` waits.
fn boot_and_type(roms: [&str; 2], keys: &str, loader: &mut MockTapeLoader) -> Machine {
    let mut machine = create_random_machine(Model::Spectrum128);
    (0..).zip(roms).for_each(|(index, name)| machine.set_rom(index, &load_rom(name)));
    for tap_chord in format!(". {keys}").split(' ') {
        let keys: Vec<Key> = tap_chord.split('+').filter_map(|name| name.parse().ok()).collect();
        machine.hold_keys(&keys);
        loader.run(&mut machine, 5, 0);
        machine.hold_keys(&[]);
        loader.run(&mut machine, if tap_chord == "." { 150 } else { 15 }, 0);
    }
    machine
}

const LOAD_IN_48_BASIC: &str = "j symbol+p symbol+p enter";

#[test]
#[ignore = "needs skoolkit"]
fn real_roms_load_tape_from_menu_and_usr_0_mode() {
    let usr_0 = format!("caps+6 enter . u s r space 0 enter . {LOAD_IN_48_BASIC}");
    for roms in [["128-0", "128-1"], ["plus2-0", "plus2-1"]] {
        for keys in ["enter", &usr_0] {
            let mut loader = MockTapeLoader::new(&encode_tape(&SHIPPED.game));
            let machine = boot_and_type(roms, keys, &mut loader);
            assert_loads(&SHIPPED.game, machine, loader);
        }
    }
}

#[test]
#[ignore = "needs skoolkit"]
fn real_roms_in_48k_mode_show_the_notice() {
    let keys = format!("caps+6 caps+6 caps+6 enter . {LOAD_IN_48_BASIC} .");
    assert_shows_wrong_machine_notice(boot_and_type(
        ["128-0", "128-1"],
        &keys,
        &mut MockTapeLoader::new(&encode_tape(get_game())),
    ));
}

#[test]
#[ignore = "needs skoolkit"]
fn skoolkit_loads_tape_from_pulses() {
    let program = "import contextlib, sys
from skoolkit import snapshot, tap2sna
tape, start = sys.argv[1:]
settings = '-c machine=128 -c fast-load=0 -c finish-tape=1'.split()
with contextlib.redirect_stdout(sys.stderr):
    tap2sna.main([*settings, '--start', start, tape, tape + '.z80'])
sys.stdout.buffer.write(bytes(snapshot.Snapshot.get(tape + '.z80').ram(-1)))";
    let (directory, game) = (tempfile::tempdir().unwrap(), &SHIPPED.game);
    let tape = directory.path().join("xeo3.tap");
    std::fs::write(&tape, encode_tape(game)).unwrap();
    let memory = run_python(program, &[tape.to_str().unwrap(), &game.image.entry().to_string()]);
    assert_memory_matches_game(game, |bank| &memory[usize::from(bank) * BANK_SIZE..][..BANK_SIZE]);
}

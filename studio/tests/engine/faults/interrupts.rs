use fastrand::Rng;
use xeo3_engine::audio::{MAILBOX, MUSIC_ON};
use xeo3_engine::base::paging::{BACK_BANK, swap_back_bank};
use xeo3_engine::gameplay::timeline::TIMELINE;
use xeo3_engine::gameplay::update::update_world;
use xeo3_machine::{Key, Machine, Model, Screen};
use xeo3_studio::Session;

use crate::pictures::{create_boss_tour, create_random_map, create_traffic};
use xeo3_testing::driver::{FIRE, GameDriver};
use xeo3_testing::sources::{Built, Sources};

const KEYS: &[Key] = &[FIRE];

/// Runs until the next frame is drawn, with an extra interrupt before one instruction in `period`.
fn inject_interrupts(session: &mut Session, period: u32, rng: &mut Rng) {
    let update = session.locate(update_world);
    let (drawn, machine) = (session.game.image.address(swap_back_bank), &mut session.machine);
    let mut has_updated = false;
    loop {
        if rng.u32(..period) == 0 && machine.force_interrupt() {
            let has_ended = &mut |it: &Machine| it.registers().iff1;
            machine.run_until_true(Machine::DEFAULT_LIMIT, has_ended).unwrap();
            // The jump that follows `ei`.
            machine.step();
        }
        machine.step();
        has_updated |= machine.locate(machine.pc()) == update;
        if has_updated && machine.pc() == drawn {
            return;
        }
    }
}

fn read_back_screen<'a>(session: &'a Session) -> &'a [u8] {
    &session.machine.bank(session.read_byte(BACK_BANK))[..Screen::SIZE]
}

/// From the first instruction on, and on some frames before every one that allows it.
fn assert_interrupts_change_nothing(built: &Built, frame_count: usize) {
    let (mut session, mut rng) = (Session::new(&built.game, Model::Spectrum128), Rng::with_seed(1));
    let mut baseline = GameDriver::from_session(session.clone());
    for frame in 0..frame_count {
        inject_interrupts(&mut session, if frame % 60 == 59 { 1 } else { 200 }, &mut rng);
        assert!(read_back_screen(&session) == read_back_screen(&baseline), "frame {frame}");
        session.machine.hold_keys(KEYS);
        baseline.step_frame(KEYS);
    }
}

#[test]
fn an_interrupt_at_any_instruction_corrupts_nothing() {
    let mut rng = Rng::with_seed(1);
    assert_interrupts_change_nothing(
        &create_traffic(4, &mut rng).map(&create_random_map(90, &mut rng)).build(),
        300,
    );
    assert_interrupts_change_nothing(&create_boss_tour([56, 48], &mut rng).build(), 130);
}

/// What goes to the sound chip, and on which frame, once the level's tune has been started afresh.
fn record_music(built: &Built, model: Model) -> (Vec<(u64, u8, u8)>, usize) {
    let mut session = Session::playing(&built.game, model);
    session.write_bytes(MAILBOX.enabled, &[MUSIC_ON]);
    session.write_bytes(MAILBOX.tune, &[session.read_byte(TIMELINE.tune)]);
    session.machine.log_ay_writes();
    let start = session.machine.frame();
    let late = (0..520).filter(|_| !session.run_frame(KEYS).flipped()).count();
    let writes = session.machine.take_ay_writes().into_iter();
    (writes.map(|it| (it.frame - start, it.register, it.value)).collect(), late)
}

#[test]
fn music_keeps_tempo_under_overload() {
    let mut rng = Rng::with_seed(3);
    let busy = create_traffic(3, &mut rng).map(&create_random_map(250, &mut rng)).build();
    let (mut baseline, _) = record_music(&Sources::new("", "").build(), Model::Spectrum128);
    baseline.retain(|(frame, ..)| (100..500).contains(frame));
    assert!(baseline.len() > 100, "{baseline:?}");
    for model in Model::ALL_50_HZ {
        let (writes, late) = record_music(&busy, model);
        assert!(late > 50, "only {late} frames were late on the {model}");
        assert!(writes.windows(baseline.len()).any(|window| window == baseline), "on the {model}");
    }
}

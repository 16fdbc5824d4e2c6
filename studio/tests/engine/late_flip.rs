//! Flips that are made after the interrupt, while the beam is in the top border.

use fastrand::Rng;
use xeo3_codegen::prelude::Expr;
use xeo3_engine::audio::tick;
use xeo3_engine::base::paging::swap_back_bank;
use xeo3_engine::base::state::PLAYER;
use xeo3_engine::render::progress::{
    AT_INTERRUPT, MASKED_EXTRA_SPRITES, PROGRESS, SPRITE_HALF_UNITS, WORK_UNIT_T,
};
use xeo3_engine::render::small_objects::draw_small_objects;
use xeo3_engine::render::sprites::draw::draw_sprites;
use xeo3_engine::render::sprites::stack::Sprite;
use xeo3_engine::runtime::late_flip::{MAX_HANDLER_T, UNCOUNTED_T, flip_if_in_top_border};
use xeo3_machine::{Machine, Model, StepKind};
use xeo3_studio::Session;
use xeo3_studio::session::{GameConfig, StartPoint, runs_in_interrupt};
use xeo3_testing::driver::{DOWN, FIRE, LEFT, RIGHT, UP};
use xeo3_testing::sources::{Built, SHIPPED};

use crate::pictures::{create_random_map, create_traffic};
use crate::verifier::FrameVerifier;

/// What an interrupt would record before an instruction, and the time since the sprites were started.
#[derive(Clone, Copy)]
struct Progress {
    sprite_cursor: u8,
    masked_sprite_count: u32,
    extra_sprite_count: u32,
    work_count: u32,
    t_states: u32,
}

/// The least margin, over every instruction of a frame, between the engine's bound on the rest of
/// the drawing and its real time.
fn get_min_margin(trace: &[Progress]) -> i64 {
    let end = trace[trace.len() - 1];
    let get_margin = |start: &Progress| {
        let sprite_count = u32::from(end.sprite_cursor - start.sprite_cursor) / Sprite::SIZE as u32
            + MASKED_EXTRA_SPRITES * (end.masked_sprite_count - start.masked_sprite_count)
            + (end.extra_sprite_count - start.extra_sprite_count);
        let unit_count =
            (sprite_count * SPRITE_HALF_UNITS).div_ceil(2) + end.work_count - start.work_count;
        i64::from(unit_count * WORK_UNIT_T + UNCOUNTED_T) - i64::from(end.t_states - start.t_states)
    };
    trace.iter().map(get_margin).min().unwrap()
}

/// Plays at random on a Pentagon, which like the top border has no contention.
fn assert_bounds_hold(mut session: Session, frame_count: usize, rng: &mut Rng) {
    let image = &session.game.image;
    let [sprites, small_objects, drawn, cursor, extra_sprites, masked_sprites] = [
        Expr::from(draw_sprites),
        draw_small_objects.into(),
        swap_back_bank.into(),
        draw_sprites.cursor.into(),
        AT_INTERRUPT.extra_sprite_count.into(),
        PROGRESS.masked_sprite_count.into(),
    ]
    .map(|it| image.address(it));
    let decision = image.sections().iter().find(|it| it.name == "finish_late_frame").unwrap();
    let in_interrupt: Vec<_> = image.sections().iter().filter(|it| runs_in_interrupt(it)).collect();
    let sound_bank = image.bank(tick);
    let (mut trace, mut keys) = (Vec::<Progress>::new(), Vec::new());
    let (mut last_extra_sprite_count, mut is_counting, mut checked_count) = (0, false, 0);
    for frame in 0..frame_count {
        if frame % 16 == 0 {
            keys =
                [UP, DOWN, LEFT, RIGHT].into_iter().filter(|_| rng.bool()).chain([FIRE]).collect();
        }
        if frame % 200 == 0 {
            // The weapon changes as the power runs out.
            session.write_bytes(PLAYER.grade, &[rng.u8(1..5)]);
            session.write_bytes(PLAYER.bars.power, &[1]);
            session.write_bytes(PLAYER.extra_guns, &[rng.u8(..8)]);
        }
        session.machine.hold_keys(&keys);
        let (mut handler_t, mut has_ticked) = (0, false);
        session.machine.run_frame_observed(&mut |machine: &Machine, step| {
            let is_in = |it: &xeo3_codegen::PlacedSection| {
                it.bank == step.location.bank
                    && usize::from(step.pc.wrapping_sub(it.address)) < it.size
            };
            let extra_sprite_count = machine.peek(extra_sprites);
            let new_extra_sprite_count = extra_sprite_count.saturating_sub(last_extra_sprite_count);
            last_extra_sprite_count = extra_sprite_count;
            let may_be_handler = step.start_t < 4000;
            if step.kind != StepKind::Instruction
                || may_be_handler && in_interrupt.iter().any(|it| is_in(it))
            {
                has_ticked |= step.location.bank == sound_bank && !trace.is_empty();
                let is_handler = step.kind != StepKind::Halted && step.location.bank != sound_bank;
                handler_t += if is_handler && !trace.is_empty() { step.t_states } else { 0 };
                return;
            }
            let sprite_cursor = machine.peek(cursor);
            let Some(&last) = trace.last() else {
                if step.pc == sprites {
                    trace.push(Progress {
                        sprite_cursor,
                        masked_sprite_count: machine.peek(masked_sprites).into(),
                        extra_sprite_count: 0,
                        work_count: 0,
                        t_states: 0,
                    });
                }
                return;
            };
            if step.pc == drawn || is_in(decision) {
                let margin = get_min_margin(&trace);
                assert!(margin >= 0, "frame {frame} takes {} T more than its bound", -margin);
                (checked_count, is_counting) = (checked_count + 1, false);
                trace.clear();
                return;
            }
            let work_count = u32::from(machine.registers().iy);
            is_counting |= step.pc.wrapping_sub(small_objects) < 64 && work_count == 0;
            trace.push(Progress {
                sprite_cursor,
                masked_sprite_count: machine.peek(masked_sprites).into(),
                extra_sprite_count: last.extra_sprite_count + u32::from(new_extra_sprite_count),
                work_count: if is_counting { work_count } else { 0 },
                t_states: last.t_states + step.t_states,
            });
        });
        assert!(has_ticked || handler_t <= MAX_HANDLER_T, "the handler takes {handler_t} T");
    }
    assert!(checked_count > frame_count / 3, "only {checked_count} frames were checked");
}

#[test]
fn work_bound_covers_the_time_from_every_instruction() {
    let mut rng = Rng::with_seed(1);
    let over_terrain = create_traffic(6, &mut rng).map(&create_random_map(250, &mut rng)).build();
    for built in [&create_traffic(4, &mut rng).build(), &over_terrain] {
        assert_bounds_hold(Session::playing(&built.game, Model::Pentagon), 1500, &mut rng);
    }
    let config = GameConfig { model: Model::Pentagon, ..GameConfig::new(StartPoint::Level(0)) };
    assert_bounds_hold(config.start(&SHIPPED.game).unwrap(), 1500, &mut rng);
}

/// The verifier fails if a frame differs from the reference, or is shown after the first pixel.
fn count_late_flips(built: &Built, model: Model) -> usize {
    let mut verifier = FrameVerifier::from_session(built, Session::new(&built.game, model));
    let (flip, mut count) = (built.game.image.address(flip_if_in_top_border.flip), 0);
    for _ in 0..1200 {
        verifier.run_tv_frame(&[FIRE], |machine| count += usize::from(machine.pc() == flip));
    }
    assert!(verifier.late_frames > 0, "the load never exceeds a frame on the {model}");
    count
}

#[test]
fn late_flips_never_tear_and_are_disabled_at_60_hz() {
    let mut rng = Rng::with_seed(2);
    let built = create_traffic(7, &mut rng).map(&create_random_map(250, &mut rng)).build();
    for model in Model::ALL_50_HZ {
        assert!(count_late_flips(&built, model) > 10, "on the {model}");
    }
    assert_eq!(count_late_flips(&built, Model::Spectrum60Hz), 0);
}

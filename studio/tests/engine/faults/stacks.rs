//! The peak depth of each stack.

use std::ops::Range;

use fastrand::Rng;
use xeo3_format::limits::{MAX_FREE_ACTORS, MAX_MAP_ACTORS};
use xeo3_game::Game;
use xeo3_machine::{Machine, Model};
use xeo3_studio::Session;

use xeo3_testing::driver::FIRE;
use xeo3_testing::sources::{Sources, blank_map};

struct Stack {
    name: String,
    addresses: Range<i32>,
    min_room: i32,
}

/// Follows SP. It is in a stack from when it is loaded with an address there until it is loaded
/// with another, so a push beyond the end still counts against that stack.
pub struct StackMonitor {
    stacks: Vec<Stack>,
    current: Option<usize>,
    sp: i32,
}

impl StackMonitor {
    pub fn new(game: &Game) -> Self {
        let sections = game.image.sections().iter();
        let stacks = sections.filter(|it| {
            it.name.split('_').any(|word| word == "STACK") || it.name.starts_with("CELL_LIST_")
        });
        let stacks = stacks.map(|it| Stack {
            name: format!("{} in {}", it.name, it.source.file),
            addresses: it.address.into()..i32::from(it.address) + it.size as i32,
            min_room: it.size as i32,
        });
        Self { stacks: stacks.collect(), current: None, sp: 0 }
    }

    pub fn follow(&mut self, machine: &Machine) {
        let registers = machine.registers();
        let sp = i32::from(registers.sp);
        if sp == self.sp {
            return;
        }
        if (sp - std::mem::replace(&mut self.sp, sp)).abs() > 2 {
            self.current = self.stacks.iter().position(|it| it.addresses.contains(&(sp - 1)));
        }
        if let Some(index) = self.current {
            // An interrupt might have come.
            let (stack, pushed) = (&mut self.stacks[index], if registers.iff1 { 2 } else { 0 });
            stack.min_room = stack.min_room.min(sp - pushed - stack.addresses.start);
        }
    }

    pub fn assert_none_overran(&self) {
        assert!(self.stacks.len() >= 4);
        for Stack { name, addresses, min_room } in &self.stacks {
            println!("{name}: {min_room} of {} bytes never used", addresses.len());
            assert!(*min_room >= 0, "{name} overran");
        }
    }
}

/// Both pools are full, and the last actors to be updated run the commands with the deepest calls.
#[test]
fn no_stack_overruns_with_every_pool_full() {
    let script = format!(
        "path busy\nrepeat\nwait 9\nfire aimed, ring 4, speed 0.5\nhome speed 0.25 for 1
        spawn spark at 100, 100\nchild head at -100, -100\nbecome head\nend
        path brief\nwait 60\nbecome head\ndie\npath stay\nbecome walker\nwait 60\nbecome head\nvanish
        at column 0\nwave {MAX_FREE_ACTORS} walker on busy, x 150, y 10, gap 1, step 1, 6
        scroll stop\nwait 600"
    );
    let enemies = "walker = { sprite = 'test/noise', path = 'busy' }
        last = { sprite = 'test/noise', path = 'brief' }
        head = { sprite = 'test/noise', role = 'boss', hits = 9, score = 9999, death = 'stay' }";
    for last in ["walker", "last"] {
        let placed: Vec<_> =
            (0..MAX_MAP_ACTORS).map(|index| (14 + index / 8 * 2, index % 8 * 2, last)).collect();
        let sources = Sources::new(&script, enemies).noise("noise", 16, 3, &mut Rng::with_seed(1));
        let built = sources.map_with(&blank_map(40), &placed).invincible().build();
        let (mut session, mut monitor) =
            (Session::new(&built.game, Model::Spectrum128), StackMonitor::new(&built.game));
        session.machine.hold_keys(&[FIRE]);
        let mut max = 0;
        for _ in 0..400 {
            session.machine.run_frame_observed(&mut |machine, _| monitor.follow(machine));
            max = max.max(session.actors().len());
        }
        assert_eq!(max, MAX_FREE_ACTORS + MAX_MAP_ACTORS);
        monitor.assert_none_overran();
    }
}

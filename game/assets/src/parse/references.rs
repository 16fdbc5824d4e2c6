//! Checks that every name refers to something, in used and unused definitions alike.

use super::Name;
use super::definitions::Scope;
use super::music::Music;
use super::script::{Effect, PathCommand, TimelineCommand, visit_commands};
use super::terrain::Placement;
use crate::diagnostic::Diagnostics;

/// Checks the names in `scope.own`, in the map's `placements`, and the enemies that the ship uses.
pub fn check_references(
    scope: Scope,
    music: &Music,
    placements: &[Placement],
    ship_enemies: &[&Name],
    diagnostics: &mut Diagnostics,
) {
    if scope.shared.is_partial || scope.own.is_partial {
        return;
    }
    scope.check_unique_names(diagnostics);
    let mut checker = ReferenceChecker { scope, music, diagnostics };
    for enemy in scope.own.enemies.values() {
        checker.check_paths(enemy.settings.death.iter().chain(&enemy.settings.path));
    }
    for path in scope.own.paths.values() {
        visit_commands(&path.steps, &mut |command, _| checker.check_path_command(command));
    }
    for block in &scope.own.timeline {
        visit_commands(&block.statements, &mut |command, _| {
            checker.check_timeline_command(command)
        });
    }
    for placement in placements {
        checker.check_enemy(&placement.enemy);
        checker.check_paths(&placement.path);
    }
    ship_enemies.iter().for_each(|name| checker.check_enemy(name));
}

struct ReferenceChecker<'a> {
    scope: Scope<'a>,
    music: &'a Music,
    diagnostics: &'a mut Diagnostics,
}

impl ReferenceChecker<'_> {
    fn check_enemy(&mut self, name: &Name) {
        self.diagnostics.run_check(|| self.scope.find_enemy(name));
    }

    fn check_paths<'a>(&mut self, names: impl IntoIterator<Item = &'a Name>) {
        for name in names {
            self.diagnostics.run_check(|| self.scope.find_path(name));
        }
    }

    fn check_effect(&mut self, name: &Name) {
        self.diagnostics.run_check(|| self.music.check_effect_name(name));
    }

    fn check_path_command(&mut self, command: &PathCommand) {
        self.check_paths(command.target_path());
        command.enemy().inspect(|enemy| self.check_enemy(enemy));
        match command {
            PathCommand::Spawn(spawn) => self.check_paths(&spawn.path),
            PathCommand::Effect(Effect::Sound(effect)) => self.check_effect(effect),
            _ => {}
        }
    }

    fn check_timeline_command(&mut self, command: &TimelineCommand) {
        match command {
            TimelineCommand::Wave(wave) => {
                self.check_enemy(&wave.enemy);
                self.check_paths(wave.path.iter().chain(&wave.bonus));
            }
            TimelineCommand::Music(name) => {
                self.diagnostics.run_check(|| self.music.check_tune_name(name));
            }
            TimelineCommand::Effect(Effect::Sound(effect)) => self.check_effect(effect),
            _ => {}
        }
    }
}

//! Which of a map's enemies are drawn as part of the terrain, where they cannot move.

use crate::sample::*;

#[test]
fn only_stationary_enemy_is_background_actor() {
    let cases = [
        ("fire aimed", true),
        ("move 0, -1 for 9", false),
        ("call flee", false),
        ("when hits 1 goto flee", false),
    ];
    for (step, is_background_actor) in cases {
        let script = format!("path guard\n {step}\n wait 9\npath flee\n move 0, -1 for 1\n");
        let sample = Sample::new().with_replacement(ENEMIES, "[gun]", "[gun]\npath = 'guard'");
        let game = sample.with_file(SCRIPT, script).build();
        assert_eq!(
            game.levels[0].background_actors.len(),
            usize::from(is_background_actor),
            "{step}"
        );
    }
}

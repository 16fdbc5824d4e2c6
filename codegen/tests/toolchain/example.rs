//! The tutorial's program runs.

#[path = "../../examples/stripes/program.rs"]
mod program;

use xeo3_machine::{Machine, Model};

#[test]
fn the_stripes_roll_by_one_row_a_frame() {
    let image = program::link().unwrap();
    let mut machine = Machine::from_sna(Model::Spectrum128, &image.sna()).unwrap();
    machine.run_frames(3);
    for _ in 0..10 {
        machine.run_frame();
        let frame = usize::from(machine.peek(image.address(program::CLOCK.frames)));
        for (column, row) in (0..32).flat_map(|column| (0..24).map(move |row| (column, row))) {
            let paper = machine.shown_screen().attribute(column, row).paper();
            assert_eq!(paper, program::COLOURS[(frame + row) % 8], "frame {frame}, row {row}");
        }
    }
    assert!(machine.peek(image.address(program::CLOCK.frames)) > 10);
}

#[test]
fn the_tutorial_quotes_the_program_as_it_is() {
    let tutorial = include_str!("../../../docs/z80-tutorial.md");
    let remove_whitespace = |text: &str| text.split_whitespace().collect::<String>();
    let source = [
        include_str!("../../examples/stripes/program.rs"),
        include_str!("../../examples/stripes/main.rs"),
    ];
    let source = remove_whitespace(&source.concat());
    let excerpts: Vec<&str> =
        tutorial.split("```rust").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(excerpts.len() > 3);
    for excerpt in excerpts {
        assert!(source.contains(&remove_whitespace(excerpt)), "not in the example: {excerpt}");
    }
}

//! The menus, tested by pressing keys and reading text from the screen.

mod attract;
mod controls;
mod driver;
mod game_flow;
mod mock_tape;
mod options;
mod pause;
mod previews;
mod scores;
mod tally;
mod tape;
mod text;
mod title;
mod transitions;

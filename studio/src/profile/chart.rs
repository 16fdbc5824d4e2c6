//! A profile as a stacked bar chart.

use image::{Rgb, RgbImage};
use xeo3_game::Game;

use super::{Cost, Profile, SUBSYSTEMS};
use crate::drawing::{WHITE, draw_text, fill_rectangle};

const COLOURS: [[u8; 3]; SUBSYSTEMS.len()] = [
    [200, 200, 200],
    [230, 60, 60],
    [60, 190, 80],
    [70, 110, 255],
    [90, 200, 240],
    [255, 140, 30],
    [240, 220, 60],
    [160, 110, 60],
    [220, 80, 220],
    [150, 120, 255],
    [120, 120, 120],
    [90, 90, 90],
];
const T_STATES_PER_PIXEL: u32 = 100;
const MARGIN: u32 = 16;
const BAR_HEIGHT: u32 = 48;
const BAR_PITCH: u32 = BAR_HEIGHT + 32;
const LEGEND_PITCH: u32 = 12;

type CostAccessor = fn(&Cost) -> u32;
const BARS: [(&str, CostAccessor); 2] =
    [("mean frame", |cost| cost.t_states.mean as u32), ("worst frame", |cost| cost.in_worst_frame)];

/// One bar for the mean frame and one for the worst. The bars of `baseline` are dimmed, behind
/// them.
pub fn draw_chart(game: &Game, current: &Profile, baseline: Option<&Profile>) -> RgbImage {
    let runs = || baseline.into_iter().chain([current]);
    let max_t_states = runs().map(|run| run.work.max.max(run.frame_t)).max().unwrap_or(0);
    let legend_top = MARGIN + BARS.len() as u32 * BAR_PITCH;
    let height = legend_top + SUBSYSTEMS.len() as u32 * LEGEND_PITCH + MARGIN;
    let mut image = RgbImage::new(max_t_states / T_STATES_PER_PIXEL + 2 * MARGIN, height);
    for (index, (title, get_t_states)) in (0..).zip(BARS) {
        let top = MARGIN + index * BAR_PITCH + LEGEND_PITCH;
        let mut totals = Vec::new();
        for run in runs() {
            let is_current = std::ptr::eq(run, current);
            let inset = if is_current && baseline.is_some() { BAR_HEIGHT / 4 } else { 0 };
            let mut t = 0;
            for (cost, colour) in run.subsystems.iter().zip(COLOURS) {
                let (left, right) =
                    (t / T_STATES_PER_PIXEL, (t + get_t_states(cost)) / T_STATES_PER_PIXEL);
                let colour =
                    Rgb(if is_current { colour } else { colour.map(|component| component / 2) });
                fill_rectangle(
                    &mut image,
                    [MARGIN + left, top + inset, right - left, BAR_HEIGHT - 2 * inset],
                    colour,
                );
                t += get_t_states(cost);
            }
            totals.push(format!("{t} T"));
        }
        let caption = format!("{title}: {}", totals.join(" before (dim), now "));
        draw_text(&mut image, game, [MARGIN, top - LEGEND_PITCH], &caption, WHITE);
        fill_rectangle(
            &mut image,
            [MARGIN + current.frame_t / T_STATES_PER_PIXEL, top - 4, 1, BAR_HEIGHT + 8],
            WHITE,
        );
    }
    for (index, (name, colour)) in (0..).zip(SUBSYSTEMS.into_iter().zip(COLOURS)) {
        let top = legend_top + index * LEGEND_PITCH;
        fill_rectangle(&mut image, [MARGIN, top, 8, 8], Rgb(colour));
        draw_text(&mut image, game, [2 * MARGIN, top], name, WHITE);
    }
    image
}

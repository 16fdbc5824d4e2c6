//! The figures that describe one run: its result, and how busy the screen was.

use std::ops::Range;

use serde::Serialize;

use crate::playthrough::{Ending, FrameRecord, Playthrough};
use crate::session::{FRAMES_PER_SECOND, StartPoint, get_top_grade};

/// The field names are the keys of `xeo3 check --json`. Values are rounded here, so that every
/// report shows the same figures.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RunStatistics {
    /// The level's directory, or `None` for the whole game.
    pub level: Option<String>,
    pub seed: u64,
    pub finished: bool,
    /// Display refreshes during play.
    pub frame_count: usize,
    pub dropped_frame_count: usize,
    pub death_count: usize,
    pub score: u32,
    // The means and `empty_frame_ratio` exclude boss fights.
    pub mean_enemy_count: f64,
    pub mean_sprite_count: f64,
    pub mean_enemy_bullet_count: f64,
    pub empty_frame_ratio: f64,
    pub top_grade_frame_ratio: f64,
    /// The duration of each fight that ended in the boss's death.
    pub boss_fight_seconds: Vec<f64>,
}

struct BossFight {
    frames: Range<usize>,
    is_won: bool,
}

/// A fight starts when a boss is first vulnerable. It continues while the boss's slot is in use, so
/// that a second form belongs to the same fight, and ends at the last frame with an undefeated boss.
fn find_boss_fights(records: &[FrameRecord]) -> Vec<BossFight> {
    let (mut fights, mut next_frame) = (Vec::new(), 0);
    while let Some(start) = (next_frame..records.len()).find(|&it| records[it].is_boss_vulnerable) {
        let (mut slots, mut end) = (records[start].boss_slots, start);
        for (frame, record) in records.iter().enumerate().skip(start) {
            slots &= record.live_slots;
            if slots == 0 {
                break;
            }
            // A boss that appears while another is undefeated joins its fight.
            if slots & record.boss_slots != 0 {
                slots |= record.boss_slots;
                end = frame + 1;
            }
        }
        let is_won = records.get(end).is_some_and(|record| record.in_play);
        fights.push(BossFight { frames: start..end, is_won });
        next_frame = end;
    }
    fights
}

/// `numerator / denominator` to `decimal_count` places, or zero if `denominator` is zero.
fn divide_rounded(numerator: usize, denominator: usize, decimal_count: i32) -> f64 {
    let scale = 10f64.powi(decimal_count);
    (numerator as f64 * scale / denominator.max(1) as f64).round() / scale
}

impl RunStatistics {
    pub fn new(playthrough: &Playthrough, seed: u64) -> Self {
        let (game, records) = (playthrough.session.game, &playthrough.records);
        let fights = find_boss_fights(records);
        let played = || records.iter().filter(|record| record.in_play);
        let frame_count = played().count();
        let is_in_fight = |frame| fights.iter().any(|fight| fight.frames.contains(&frame));
        let outside_fights: Vec<&FrameRecord> = (0..)
            .zip(records)
            .filter_map(|(frame, record)| (record.in_play && !is_in_fight(frame)).then_some(record))
            .collect();
        let get_mean = |get_value: fn(&FrameRecord) -> usize, decimal_count| {
            let sum = outside_fights.iter().copied().map(get_value).sum();
            divide_rounded(sum, outside_fights.len(), decimal_count)
        };
        let top_grade = get_top_grade(game);
        let top_grade_frame_count = played().filter(|record| record.grade == top_grade).count();
        let deaths =
            records.array_windows().filter(|[before, after]| after.is_dying && !before.is_dying);
        let won_fights = fights.iter().filter(|fight| fight.is_won);
        Self {
            level: match playthrough.game_config.start_point {
                StartPoint::Level(level) | StartPoint::Checkpoint { level, .. } => {
                    Some(game.levels[level].directory.clone())
                }
                StartPoint::WholeGame => None,
            },
            seed,
            finished: playthrough.last_record().ending == Some(Ending::Finished),
            frame_count,
            dropped_frame_count: played().filter(|record| record.is_dropped).count(),
            death_count: deaths.count(),
            score: playthrough.session.score(),
            mean_enemy_count: get_mean(|record| record.enemy_count, 2),
            mean_sprite_count: get_mean(|record| record.sprite_count, 2),
            mean_enemy_bullet_count: get_mean(|record| record.bullet_count, 2),
            empty_frame_ratio: get_mean(|record| usize::from(record.enemy_count == 0), 3),
            top_grade_frame_ratio: divide_rounded(top_grade_frame_count, frame_count, 3),
            boss_fight_seconds: won_fights
                .map(|fight| divide_rounded(fight.frames.len(), FRAMES_PER_SECOND, 1))
                .collect(),
        }
    }

    /// The figures of how busy the level is, as lines of text.
    pub fn format_lines(&self) -> [String; 3] {
        let fights: Vec<_> =
            self.boss_fight_seconds.iter().map(|it| format!("{it:.1} s")).collect();
        [
            format!(
                "on average {:.2} enemies, {:.2} sprites, {:.2} enemy bullets",
                self.mean_enemy_count, self.mean_sprite_count, self.mean_enemy_bullet_count
            ),
            format!(
                "no enemy in {:.1}% of frames; top weapon in {:.1}%",
                100.0 * self.empty_frame_ratio,
                100.0 * self.top_grade_frame_ratio
            ),
            format!(
                "boss fights: {}",
                if fights.is_empty() { "none".into() } else { fights.join(", ") }
            ),
        ]
    }
}

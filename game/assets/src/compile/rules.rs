//! Encodes the settings of `levels/game.toml` as the engine's `Rules`.

use xeo3_format::records::{Difficulty, FULL_BAR, Rules, Sounds, TallyRules};
use xeo3_format::screen::FRAMES_PER_SECOND;

use super::music::Sound;
use super::record::{Record, to_bcd};
use crate::diagnostic::{Diagnostic, SourceLocation};
use crate::parse::settings::{DifficultySettings, GameSettings, LIFE_SCORE_UNIT, Tally};

/// The effects that the engine plays by itself.
const EFFECTS: [(&str, usize); Sounds::SIZE - OPTIONAL_EFFECTS.len()] = [
    ("enemy_shot", Sounds::enemy_shot),
    ("hit", Sounds::hit),
    ("hurt", Sounds::hurt),
    ("scrape", Sounds::scrape),
    ("death", Sounds::death),
    ("coin", Sounds::coin),
    ("pickup", Sounds::pickup),
    ("grade_up", Sounds::grade_up),
    ("grade_down", Sounds::grade_down),
    ("bonus", Sounds::bonus),
    ("extra_life", Sounds::extra_life),
    ("checkpoint", Sounds::checkpoint),
];

/// The effects that a game may omit, each with the effect that replaces it.
const OPTIONAL_EFFECTS: [(&str, usize, Option<&str>); 5] = [
    ("charge", Sounds::charge, None),
    ("charge_stop", Sounds::charge_stop, None),
    ("charged", Sounds::charged, Some("checkpoint")),
    ("chain", Sounds::chain, Some("bonus")),
    ("tally", Sounds::tally, Some("coin")),
];

/// The number of an effect that every game must define, because the engine plays it.
pub fn find_required_effect(sound: &Sound, name: &str) -> Result<u8, Diagnostic> {
    let result = sound.get_effect_number(name, &SourceLocation::File("sound/effects.sfx".into()));
    result.map_err(|error| error.help("every game must define it, because the engine plays it"))
}

/// Sets every field that does not depend on the weapons, the levels or the build's options.
pub fn encode_rules(game: &GameSettings, sound: &Sound) -> Result<Record, Diagnostic> {
    let (ship, rewards) = (&game.ship, &game.rewards);
    let mut record = Record::new(Rules::SIZE)
        .byte(Rules::ship_speed, ship.speed)
        .byte(Rules::boosted_speed, ship.boosted_speed)
        .word(Rules::boost_frames, ship.boost_seconds * FRAMES_PER_SECOND)
        .byte(Rules::safe_frames, ship.safe_frames)
        .byte(Rules::hurt_frames, ship.hurt_frames)
        .byte(Rules::ship_half_width, ship.hit_box[0] / 2)
        .byte(Rules::ship_half_height, ship.hit_box[1] / 2)
        .byte(Rules::ram_damage, ship.ram_damage)
        .byte(Rules::coin_worth, rewards.coin)
        .byte(Rules::shield_worth, rewards.shield)
        .word(Rules::formation_bonus, to_bcd(rewards.formation))
        .byte(Rules::max_chain, rewards.max_multiplier - 1)
        .word(Rules::coin_drain_frames, rewards.coin_drain_seconds.unwrap_or(0) * FRAMES_PER_SECOND)
        .byte(Rules::flies_out, u8::from(ship.fly_out))
        .byte(Rules::life_every, to_bcd((rewards.life_every / LIFE_SCORE_UNIT) as u16));
    for (index, settings) in game.difficulties.iter().enumerate() {
        let field = Rules::difficulties + index * Difficulty::SIZE;
        record = record.nested(field, encode_difficulty(settings));
    }
    for (name, field) in EFFECTS {
        record = record.byte(Rules::sounds + field, find_required_effect(sound, name)?);
    }
    for (name, field, fallback) in OPTIONAL_EFFECTS {
        let mut candidates = [name].into_iter().chain(fallback);
        if let Some(number) = candidates.find_map(|name| find_required_effect(sound, name).ok()) {
            record = record.byte(Rules::sounds + field, number);
        }
    }
    if let Some(tally) = &game.tally {
        record = record.nested(Rules::tally, encode_tally(tally));
    }
    Ok(record)
}

fn encode_tally(tally: &Tally) -> Record {
    Record::new(TallyRules::SIZE)
        .byte(TallyRules::is_enabled, 1)
        .word(TallyRules::formation_points, to_bcd(tally.formation))
        .word(TallyRules::coin_points, to_bcd(tally.coin))
        .word(TallyRules::boss_par_seconds, tally.boss_par_seconds)
        .word(TallyRules::boss_second_points, to_bcd(tally.boss_second))
        .word(TallyRules::no_hit_points, to_bcd(tally.no_hit))
}

fn encode_difficulty(settings: &DifficultySettings) -> Record {
    let power_frames = settings.power_seconds * FRAMES_PER_SECOND;
    Record::new(Difficulty::SIZE)
        .byte(Difficulty::lives, to_bcd(settings.lives))
        .byte(Difficulty::continues, settings.continues)
        .byte(Difficulty::bullet_speed, (settings.bullet_speed_percent * 8 + 50) / 100)
        .byte(Difficulty::bullet_damage, settings.bullet_damage)
        .byte(Difficulty::crash_damage, settings.crash_damage)
        .byte(Difficulty::scrape_damage, settings.scrape_damage)
        .byte(Difficulty::power_period, power_frames / u16::from(FULL_BAR))
}

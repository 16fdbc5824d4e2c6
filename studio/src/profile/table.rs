//! A profile as text.

use std::fmt;

use super::{Cost, Profile, Statistics};

/// A row is omitted if both its mean and its maximum are below these.
const MIN_MEAN_T_STATES: f64 = 40.0;
const MIN_PEAK_T_STATES: u32 = 1000;
const MAX_LISTED_COLUMNS: usize = 12;

/// A profile, and an optional baseline to compare it with.
pub struct Table<'a> {
    pub current: &'a Profile,
    pub baseline: Option<&'a Profile>,
}

impl Table<'_> {
    fn write_heading(&self, f: &mut fmt::Formatter, title: &str) -> fmt::Result {
        write!(f, "\n{title:24}{:>8}{:>8}{:>8}", "median", "mean", "worst")?;
        if self.baseline.is_some() {
            write!(f, "   change:{:>7}{:>8}{:>8}", "median", "mean", "worst")?;
        }
        writeln!(f)
    }

    fn write_row(
        f: &mut fmt::Formatter,
        name: &str,
        current: Statistics,
        baseline: Option<Statistics>,
    ) -> fmt::Result {
        write!(f, "{name:24}{:>8}{:>8.0}{:>8}", current.median, current.mean, current.max)?;
        if let Some(baseline) = baseline {
            let [median, max] = [(current.median, baseline.median), (current.max, baseline.max)]
                .map(|(current, baseline)| i64::from(current) - i64::from(baseline));
            write!(f, "{median:>+17}{:>+8.0}{max:>+8}", current.mean - baseline.mean)?;
        }
        writeln!(f)
    }

    /// A row that only one of the profiles has counts as zero in the other.
    fn write_costs(
        &self,
        f: &mut fmt::Formatter,
        get_costs: fn(&Profile) -> &[Cost],
    ) -> fmt::Result {
        let find = |profile: &Profile, name: &str| {
            get_costs(profile).iter().find(|cost| cost.name == name).map(|cost| cost.t_states)
        };
        let earlier = self.baseline.map_or(&[][..], get_costs).iter();
        let removed = earlier.filter(|cost| find(self.current, &cost.name).is_none());
        for Cost { name, t_states, .. } in get_costs(self.current).iter().chain(removed) {
            if t_states.mean >= MIN_MEAN_T_STATES || t_states.max >= MIN_PEAK_T_STATES {
                let baseline =
                    self.baseline.map(|baseline| find(baseline, name).unwrap_or_default());
                Self::write_row(f, name, find(self.current, name).unwrap_or_default(), baseline)?;
            }
        }
        Ok(())
    }

    fn write_summary(f: &mut fmt::Formatter, profile: &Profile) -> fmt::Result {
        let Profile { frames, dropped, cache_hits, cache_misses, .. } = profile;
        write!(f, "{frames} frames, {} dropped", dropped.len())?;
        if !dropped.is_empty() {
            let mut columns = dropped.clone();
            columns.dedup();
            let listed: Vec<_> =
                columns.iter().take(MAX_LISTED_COLUMNS).map(usize::to_string).collect();
            let suffix = if columns.len() > MAX_LISTED_COLUMNS { " and more" } else { "" };
            write!(f, " (at columns {}{suffix})", listed.join(", "))?;
        }
        writeln!(f, "; cache: {cache_hits} hits, {cache_misses} misses")
    }
}

impl fmt::Display for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let current = self.current;
        Self::write_summary(f, current)?;
        if let Some(baseline) = self.baseline {
            write!(f, "before: ")?;
            Self::write_summary(f, baseline)?;
        }
        writeln!(f, "\n{:24}{:>8}{:>8}{:>8}", "On screen", "least", "mean", "most")?;
        for (name, Statistics { min, mean, max, .. }) in [
            ("sprites", current.sprites),
            ("  masked or at an edge", current.masked_sprites),
            ("bullets", current.bullets_and_shots),
            ("  the enemies'", current.bullets),
            ("  the player's", current.shots),
        ] {
            writeln!(f, "{name:24}{min:>8}{mean:>8.1}{max:>8}")?;
        }
        self.write_heading(f, "T-states by subsystem")?;
        self.write_costs(f, |profile| &profile.subsystems)?;
        let total = format!("all (a frame is {})", current.frame_t);
        Self::write_row(f, &total, current.work, self.baseline.map(|baseline| baseline.work))?;
        self.write_heading(f, "T-states by routine")?;
        self.write_costs(f, |profile| &profile.routines)?;
        self.write_heading(f, "T-states in idle time")?;
        self.write_costs(f, |profile| &profile.idle_routines)?;
        let baseline = self.baseline.and_then(|baseline| baseline.idle_work);
        Self::write_row(f, "all idle-time work", current.idle_work.unwrap_or_default(), baseline)
    }
}

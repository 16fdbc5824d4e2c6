use crate::ir::banks::get_home_slot;
use crate::{BANK_SIZE, Image};
use std::fmt::Write;

impl Image {
    /// A `.map` file: each bank's sections and gaps.
    pub fn map(&self) -> String {
        let mut text = String::new();
        for (bank, free) in (0..).zip(self.free_bytes()) {
            let _ = writeln!(text, "bank {bank}: {} used, {free} free", BANK_SIZE - free);
            let sections = self.sections().iter().filter(|section| section.bank == bank);
            let mut spans: Vec<_> =
                sections.flat_map(|it| it.spans.iter().map(move |span| (span, it))).collect();
            spans.sort_by_key(|(span, _)| span.start % BANK_SIZE);

            let mut used_end = 0;
            let gap = |text: &mut String, from: usize, to: usize| {
                if from < to {
                    let _ = writeln!(
                        text,
                        "  {:04X} {:>6}  free",
                        get_home_slot(bank) + from,
                        to - from
                    );
                }
            };
            for (span, section) in spans {
                gap(&mut text, used_end, span.start % BANK_SIZE);
                used_end = used_end.max(span.start % BANK_SIZE + span.len());
                let phases: Vec<&str> = section.phases.iter().map(|phase| phase.name()).collect();
                let phases = if phases.is_empty() {
                    String::new()
                } else {
                    format!("  in {}", phases.join(", "))
                };
                let kind = if section.is_code { "code" } else { "data" };
                let _ = writeln!(
                    text,
                    "  {:04X} {:>6}  {kind}  {:<28} {}{phases}",
                    span.start,
                    span.len(),
                    section.name,
                    section.source
                );
            }
            gap(&mut text, used_end, BANK_SIZE);
        }
        text
    }
}

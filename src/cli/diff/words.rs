//! A comparison in sentences.

use std::collections::BTreeSet;

use v8prof::RunId;
use v8prof::diff::{Change, Comparison, FunctionPlace, MIN_TICKS, SideSummary};

use crate::cli::screen::{self, counted, duration};

/// Waiting below this share of the total is not worth a line.
const MIN_WAITING_PCT: f64 = 1.0;

/// What was compared, and how the total changed.
pub fn summary(comparison: &Comparison) -> Vec<String> {
    let Comparison { base, new, total, waiting, .. } = comparison;
    let verdict = match (comparison.can_judge(), total.significant) {
        (false, _) => "not judged",
        (true, true) => "significant",
        (true, false) => "within the noise",
    };
    let mut lines = vec![
        format!("Before: {}. After: {}.", consists_of(base), consists_of(new)),
        format!("Total: {}, {verdict}.", from_to(total)),
    ];
    if waiting.base_ms.max(waiting.new_ms) * 100.0 > MIN_WAITING_PCT * total.base_ms {
        lines.push(format!("Waiting, not in the total: {}.", from_to(waiting)));
    }
    lines.extend(caveats(comparison));
    lines
}

pub fn caveats(comparison: &Comparison) -> impl Iterator<Item = String> {
    [isolates_left_out(comparison), thin_evidence(comparison)].into_iter().flatten()
}

fn isolates_left_out(Comparison { base, new, .. }: &Comparison) -> Option<String> {
    let is_compared = |run: &&RunId| base.runs.contains(run) || new.runs.contains(run);
    let runs: BTreeSet<_> =
        base.left_out.iter().chain(&new.left_out).filter(|run| !is_compared(run)).copied().collect();
    (!runs.is_empty()).then(|| {
        format!(
            "Left out: {}, the other threads and processes of these recordings. \
             To add them up, give each side a --label.",
            screen::run_ids(&Vec::from_iter(runs))
        )
    })
}

fn thin_evidence(comparison: &Comparison) -> Option<String> {
    let Comparison { base, new, .. } = comparison;
    if !comparison.can_judge() {
        let counts = format!("{} before and {} after", base.ticks, new.ticks);
        return Some(format!(
            "Too few ticks to judge: {counts}, where each side needs {MIN_TICKS}. \
             Record for longer, or with --interval 100."
        ));
    }
    (base.recordings == 1 && new.recordings == 1).then(|| {
        "With one run a side only the sampling error is known, which understates the noise; \
         use `record --repeat 3`."
            .into()
    })
}

fn consists_of(side: &SideSummary) -> String {
    let runs = match &side.runs[..] {
        [run] => format!("run {run}"),
        runs => format!("{} in {}", counted(runs.len() as u64, "run"), counted(side.recordings as u64, "recording")),
    };
    format!("{runs}, {}", counted(side.ticks, "tick"))
}

/// Such as `400 ms to 600 ms (+50.0%)`.
pub fn from_to(change: &Change) -> String {
    let pct = change.pct().map_or_else(String::new, |pct| format!(" ({pct:+.1}%)"));
    format!("{} to {}{pct}", duration(change.base_ms), duration(change.new_ms))
}

pub fn location(place: &FunctionPlace) -> String {
    screen::location(place.script.as_deref(), place.line, place.col)
}

pub fn name_and_location(place: &FunctionPlace) -> String {
    if place.script.is_some() { format!("{} ({})", place.name, location(place)) } else { place.name.clone() }
}

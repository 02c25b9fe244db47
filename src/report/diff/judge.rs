//! Sets the two sides against each other.

use std::collections::BTreeSet;

use super::noise::{self, Series};
use super::side::Side;
use super::{Change, Comparison, Finding, FunctionChange, MIN_TICKS, Presence, SideSummary, matching};
use crate::model::Category;

/// Smaller things are not tested, since every test makes the others stricter.
const MIN_TESTED_PCT: f64 = 0.5;

/// A quantity's times on each side where it exists.
type Pair<'a> = [Option<&'a Vec<f64>>; 2];

pub(super) struct Judge<'a> {
    sides: [&'a Side; 2],
    zeros: [Vec<f64>; 2],
    common_noise: f64,
}

impl<'a> Judge<'a> {
    pub fn new(base: &'a Side, new: &'a Side) -> Self {
        let sides = [base, new];
        let all =
            sides.iter().flat_map(|side| side.own.iter().map(|times_ms| Series { times_ms, tick_ms: side.tick_ms }));
        Self { sides, zeros: sides.map(|side| vec![0.0; side.recordings]), common_noise: noise::common_noise(all) }
    }

    /// Tests a family of quantities together.
    fn changes(&self, pairs: &[Pair<'_>], is_tested: bool) -> Vec<Change> {
        let can_judge = is_tested && self.sides.iter().all(|side| side.ticks >= MIN_TICKS as f64);
        let floors =
            self.sides.map(|side| side.working.iter().sum::<f64>() / side.recordings as f64 * MIN_TESTED_PCT / 100.0);
        let change = |pair: &Pair<'_>| {
            let series = [0, 1].map(|side| Series {
                times_ms: pair[side].unwrap_or(&self.zeros[side]),
                tick_ms: self.sides[side].tick_ms,
            });
            let [base_ms, new_ms] = series.map(Series::mean);
            let is_large = base_ms >= floors[0] || new_ms >= floors[1];
            let (p_value, margin_ms) =
                (can_judge && is_large).then(|| noise::test(series, self.common_noise)).flatten().unzip();
            Change { base_ms, new_ms, p_value, margin_ms, significant: false }
        };
        let changes: Vec<Change> = pairs.iter().map(change).collect();
        let verdicts = noise::significant(&changes.iter().map(|change| change.p_value).collect::<Vec<_>>());
        changes.into_iter().zip(verdicts).map(|(change, significant)| Change { significant, ..change }).collect()
    }

    fn group(&self, index: usize) -> Vec<(String, Change)> {
        let groups = self.sides.map(|side| &side.groups[index]);
        let names: BTreeSet<&String> = groups.iter().flat_map(|group| group.keys()).collect();
        let pairs: Vec<Pair<'_>> = names.iter().map(|name| groups.map(|group| group.get(*name))).collect();
        let mut rows: Vec<_> = names.into_iter().cloned().zip(self.changes(&pairs, true)).collect();
        rows.sort_by(|a, b| b.1.ms().abs().total_cmp(&a.1.ms().abs()));
        rows
    }

    fn functions(&self, partners: &[Option<usize>]) -> Vec<FunctionChange> {
        let paired: BTreeSet<usize> = partners.iter().flatten().copied().collect();
        let vanished =
            (0..self.sides[0].functions.len()).filter(|old| !paired.contains(old)).map(|old| [Some(old), None]);
        let places: Vec<[Option<usize>; 2]> =
            partners.iter().zip(0..).map(|(old, new)| [*old, Some(new)]).chain(vanished).collect();
        let pairs = |times: fn(&Side) -> &Vec<Vec<f64>>| -> Vec<Pair<'_>> {
            places
                .iter()
                .map(|place| [0, 1].map(|side| place[side].map(|index| &times(self.sides[side])[index])))
                .collect()
        };
        let changes = self
            .changes(&pairs(|side| &side.own), true)
            .into_iter()
            .zip(self.changes(&pairs(|side| &side.total), false));
        let row = |(place, (own, total)): (&[Option<usize>; 2], (Change, Change))| {
            let (side, index) = place[1].map(|index| (1, index)).or(place[0].map(|index| (0, index)))?;
            let is_js = self.sides[side].functions[index].category == Category::Js;
            let presence = match place {
                // Native code is listed only where it has ticks, so its absence says nothing.
                [None, _] if is_js => Presence::New,
                [_, None] if is_js => Presence::Vanished,
                _ => Presence::Both,
            };
            let shown = if is_js { total } else { own };
            (shown.base_ms + shown.new_ms > 0.0).then(|| FunctionChange {
                function: finding(self.sides[side], index),
                presence,
                own,
                total,
            })
        };
        let mut rows: Vec<_> = places.iter().zip(changes).filter_map(row).collect();
        rows.sort_by(|a, b| {
            b.own.ms().abs().total_cmp(&a.own.ms().abs()).then(b.total.ms().abs().total_cmp(&a.total.ms().abs()))
        });
        rows
    }

    pub fn compare(&self) -> Comparison {
        let [base, new] = self.sides;
        let partners = matching::partners(&base.functions, &new.functions, false);
        let is_always = |recordings: &Vec<usize>| base.deopts_logged && recordings.len() == new.recordings;
        let new_deopts = new.deopts.iter().filter(|((function, reason), (_, recordings))| {
            is_always(recordings)
                && !partners[*function].is_some_and(|old| base.deopts.contains_key(&(old, reason.clone())))
        });
        let new_deopts = new_deopts.map(|((function, reason), (site, _))| Finding {
            script: site.script.clone(),
            line: site.line,
            col: site.col,
            reason: Some(reason.clone()),
            ..finding(new, *function)
        });
        let new_loops = new.loops.iter().filter(|(function, recordings)| {
            is_always(recordings) && !partners[**function].is_some_and(|old| base.loops.contains_key(&old))
        });
        let summary = |side: &Side| SideSummary {
            runs: side.runs.clone(),
            recordings: side.recordings,
            ticks: side.ticks as u64,
            deopts_logged: side.deopts_logged,
        };
        let single = |pair: Pair<'_>| self.changes(&[pair], true)[0];
        Comparison {
            base: summary(base),
            new: summary(new),
            total: single([Some(&base.working), Some(&new.working)]),
            waiting: single([Some(&base.waiting), Some(&new.waiting)]),
            functions: self.functions(&partners),
            vm_states: self.group(0),
            packages: self.group(1),
            segments: Some(self.group(2)).filter(|rows| rows.iter().any(|row| row.0 != "(start)")).unwrap_or_default(),
            new_deopts: new_deopts.collect(),
            new_loops: new_loops.map(|(function, _)| finding(new, *function)).collect(),
        }
    }
}

fn finding(side: &Side, index: usize) -> Finding {
    let function = &side.functions[index];
    Finding {
        name: function.name.clone(),
        script: function.script.clone(),
        line: function.line,
        col: function.col,
        reason: None,
    }
}

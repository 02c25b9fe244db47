//! Sets the two sides against each other.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::matching::{self, FunctionClues, Paths};
use super::noise::{self, Series};
use super::side::{Side, Times, TimesByName};
use super::{Change, Comparison, FunctionChange, FunctionPlace, MIN_TICKS, NewDeopt, Presence, SideSummary};
use crate::model::{Category, FIRST_SEGMENT};

/// Smaller things are not tested, since every test makes the others stricter.
const MIN_TESTED_PCT: f64 = 0.5;
/// A quantity before and after.
type Pair<'a> = [Series<'a>; 2];

/// A function's index on each side that has it.
struct Match {
    base: Option<usize>,
    new: Option<usize>,
}

pub(super) struct Judge<'a> {
    base: &'a Side,
    new: &'a Side,
    /// For each new function, the same one of the base.
    partners: Vec<Option<usize>>,
    /// Enough for either side's recordings.
    zeros: Times,
    common_noise: f64,
}

impl<'a> Judge<'a> {
    pub fn new(base: &'a Side, new: &'a Side) -> Self {
        let own_times = |side: &'a Side| side.own.iter().map(|times_ms| Series { times_ms, tick_ms: side.tick_ms });
        Self {
            base,
            new,
            partners: matching::partners(&base.functions, &new.functions, Paths::MayDiffer),
            zeros: vec![0.0; base.recordings.max(new.recordings)],
            common_noise: noise::common_noise(own_times(base).chain(own_times(new))),
        }
    }

    pub fn compare(&self) -> Comparison {
        let Self { base, new, .. } = self;
        let mut segments = self.by_name(&base.segments, &new.segments);
        if segments.iter().all(|(label, _)| label == FIRST_SEGMENT) {
            segments.clear();
        }
        Comparison {
            base: summary(base),
            new: summary(new),
            total: self.alone(&base.working, &new.working),
            waiting: self.alone(&base.waiting, &new.waiting),
            functions: self.functions(),
            vm_states: self.by_name(&base.vm_states, &new.vm_states),
            packages: self.by_name(&base.packages, &new.packages),
            segments,
            new_deopts: self.new_deopts(),
            new_loops: self.new_loops(),
        }
    }

    /// What a side lacks took no time there.
    fn pair<'t>(&'t self, base: Option<&'t Times>, new: Option<&'t Times>) -> Pair<'t> {
        [(self.base, base), (self.new, new)].map(|(side, times)| Series {
            times_ms: times.map_or(&self.zeros[..side.recordings], Vec::as_slice),
            tick_ms: side.tick_ms,
        })
    }

    /// Tests a family of quantities together.
    fn test(&self, pairs: &[Pair<'_>]) -> Vec<Change> {
        let mut changes: Vec<Change> = pairs.iter().copied().map(untested).collect();
        if self.base.ticks.min(self.new.ticks) < MIN_TICKS as f64 {
            return changes;
        }
        let [base_floor_ms, new_floor_ms] = [self.base, self.new]
            .map(|side| side.working.iter().sum::<f64>() / side.recordings as f64 * MIN_TESTED_PCT / 100.0);
        for (change, pair) in changes.iter_mut().zip(pairs) {
            if (change.base_ms >= base_floor_ms || change.new_ms >= new_floor_ms)
                && let Some(outcome) = noise::test(*pair, self.common_noise)
            {
                change.p_value = Some(outcome.p_value);
                change.margin_ms = Some(outcome.margin_ms);
            }
        }
        let p_values: Vec<_> = changes.iter().map(|change| change.p_value).collect();
        for index in noise::significant(&p_values) {
            changes[index].significant = true;
        }
        changes
    }

    fn alone(&self, base: &Times, new: &Times) -> Change {
        self.test(&[self.pair(Some(base), Some(new))])[0]
    }

    fn by_name(&self, base: &TimesByName, new: &TimesByName) -> Vec<(String, Change)> {
        let names: BTreeSet<&String> = base.keys().chain(new.keys()).collect();
        let pairs: Vec<_> = names.iter().map(|name| self.pair(base.get(*name), new.get(*name))).collect();
        let mut rows: Vec<_> = names.into_iter().cloned().zip(self.test(&pairs)).collect();
        rows.sort_by(|(_, a), (_, b)| larger_first(a, b));
        rows
    }

    fn functions(&self) -> Vec<FunctionChange> {
        let paired: BTreeSet<usize> = self.partners.iter().flatten().copied().collect();
        let present = self.partners.iter().enumerate().map(|(new, base)| Match { base: *base, new: Some(new) });
        let vanished = (0..self.base.functions.len()).filter(|base| !paired.contains(base));
        let matches: Vec<Match> = present.chain(vanished.map(|base| Match { base: Some(base), new: None })).collect();

        let own: Vec<_> = matches.iter().map(|found| self.function_pair(found, |side| &side.own)).collect();
        let mut rows: Vec<_> =
            matches.iter().zip(self.test(&own)).filter_map(|(found, own)| self.function_row(found, own)).collect();
        rows.sort_by(|a, b| larger_first(&a.own, &b.own).then(larger_first(&a.total, &b.total)));
        rows
    }

    fn function_pair(&self, found: &Match, times: fn(&Side) -> &[Times]) -> Pair<'_> {
        self.pair(found.base.map(|index| &times(self.base)[index]), found.new.map(|index| &times(self.new)[index]))
    }

    /// `None` for a function with no time to show.
    fn function_row(&self, found: &Match, own: Change) -> Option<FunctionChange> {
        let function = match found.new {
            Some(index) => &self.new.functions[index],
            None => &self.base.functions[found.base?],
        };
        let is_js = function.category == Category::Js;
        let presence = match (found.base, found.new) {
            // Native code is listed only where it has ticks, so its absence says nothing.
            (None, _) if is_js => Presence::New,
            (_, None) if is_js => Presence::Vanished,
            _ => Presence::Both,
        };
        let total = untested(self.function_pair(found, |side| &side.total));
        let shown = if is_js { total } else { own };
        (shown.base_ms + shown.new_ms > 0.0).then(|| FunctionChange { function: place(function), presence, own, total })
    }

    /// Whether every new recording has a kind of deopt that the base would have logged too.
    fn is_steady(&self, recordings: &BTreeSet<usize>) -> bool {
        self.base.deopts_logged && recordings.len() == self.new.recordings
    }

    fn new_deopts(&self) -> Vec<NewDeopt> {
        let mut found = Vec::new();
        for ((function, reason), deopts) in &self.new.deopts {
            let is_old =
                self.partners[*function].is_some_and(|base| self.base.deopts.contains_key(&(base, reason.clone())));
            if self.is_steady(&deopts.recordings) && !is_old {
                let site = &deopts.first_site;
                let name = self.new.functions[*function].name.clone();
                let place = FunctionPlace { name, script: site.script.clone(), line: site.line, col: site.col };
                found.push(NewDeopt { place, reason: reason.clone() });
            }
        }
        found
    }

    fn new_loops(&self) -> Vec<FunctionPlace> {
        let mut found = Vec::new();
        for (function, recordings) in &self.new.loops {
            let is_old = self.partners[*function].is_some_and(|base| self.base.loops.contains_key(&base));
            if self.is_steady(recordings) && !is_old {
                found.push(place(&self.new.functions[*function]));
            }
        }
        found
    }
}

fn untested([base, new]: Pair<'_>) -> Change {
    Change { base_ms: base.mean(), new_ms: new.mean(), p_value: None, margin_ms: None, significant: false }
}

fn larger_first(a: &Change, b: &Change) -> Ordering {
    b.ms().abs().total_cmp(&a.ms().abs())
}

fn summary(side: &Side) -> SideSummary {
    SideSummary {
        runs: side.runs.clone(),
        left_out: side.left_out.clone(),
        recordings: side.recordings,
        ticks: side.ticks as u64,
        deopts_logged: side.deopts_logged,
    }
}

fn place(function: &FunctionClues) -> FunctionPlace {
    FunctionPlace {
        name: function.name.clone(),
        script: function.script.clone(),
        line: function.line,
        col: function.col,
    }
}

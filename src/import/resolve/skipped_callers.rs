//! Finds the function that V8's sampler leaves out of a stack.
//!
//! Many builtins, inline caches above all, run without a frame. A sample in one lacks the compiled
//! function that called it, and goes on with the return address into that function's own caller.
//! Other ticks show which function is called from that address.

use super::Names;
use crate::import::replay::Sampled;
use crate::import::rows::Form;
use crate::model::{Category, CodeId, FunctionId, SiteId};

const MIN_SIGHTINGS: u32 = 3;

/// A running majority vote.
#[derive(Clone, Copy, Default)]
struct Vote {
    leader: Option<FunctionId>,
    lead: u32,
    sightings: u32,
    is_compiled: bool,
}

impl Vote {
    fn cast(&mut self, (function, is_compiled): (FunctionId, bool)) {
        self.sightings += 1;
        if self.lead == 0 && self.leader != Some(function) {
            self.leader = Some(function);
            self.is_compiled = false;
        }
        if self.leader == Some(function) {
            self.lead += 1;
            self.is_compiled |= is_compiled;
        } else {
            self.lead -= 1;
        }
    }

    /// The callee in at least four sightings of five. Interpreted functions are never skipped.
    fn winner(self) -> Option<FunctionId> {
        let is_clear = self.sightings >= MIN_SIGHTINGS && u64::from(self.lead) * 5 >= u64::from(self.sightings) * 3;
        self.leader.filter(|_| is_clear && self.is_compiled)
    }
}

/// By site: the JavaScript function that is called from there, where the log bears one out.
pub(super) fn callees(sampled: &Sampled, names: &Names) -> Vec<Option<FunctionId>> {
    let Sampled { sites, ticks, added_frames, .. } = sampled;
    let is_js = |code| names.category(code) == Category::Js;
    // A builtin with a frame votes too, or `Array.prototype.some` would pass for its callback.
    let ballot = |code: CodeId| {
        let row = &names.code.rows[code];
        (row.function, row.form == Form::Machine && is_js(code))
    };
    let functions: Vec<_> = sites.iter().map(|site| site.code.map(ballot)).collect();
    // A function sampled before it has built its frame hides its caller too, so leaves count apart.
    let mut votes = vec![[Vote::default(); 2]; sites.len()];
    let (mut stack, mut added_frames) = (Vec::<SiteId>::new(), added_frames.iter());
    for (tick, (kept, added)) in ticks.iter().filter_map(|tick| Some((tick, tick.frames?))) {
        stack.truncate(kept.into());
        for site in added_frames.by_ref().take(added.into()) {
            if let Some((caller, callee)) = stack.last().zip(functions[*site]) {
                votes[*caller][0].cast(callee);
            }
            stack.push(*site);
        }
        let leaf = functions[tick.leaf].filter(|_| sites[tick.leaf].code.is_some_and(is_js));
        if let Some((caller, callee)) = stack.last().zip(leaf) {
            votes[*caller][1].cast(callee);
        }
    }
    votes
        .iter()
        .map(|[as_caller, as_leaf]| if as_caller.sightings >= MIN_SIGHTINGS { as_caller } else { as_leaf }.winner())
        .collect()
}

//! The flame graph of what changed between two selections.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::iter::successors;
use std::ops::AddAssign;

use super::svg::Picture;
use super::{GREY, MAX_FRAMES, TOO_SMALL};
use crate::error::Result;
use crate::export::flame::label_at;
use crate::export::strings::Strings;
use crate::model::{Id, StackId};
use crate::report::{Scope, Selection};
use crate::samples::Forest;
use crate::store::Store;

/// Draws the mean time of `new`, coloured by each frame's change from `base`.
pub fn differential_flamegraph(store: &mut Store, base: &Selection, new: &Selection, out: impl Write) -> Result<()> {
    let mut tree = SharedTree::default();
    tree.add(&store.select(base)?, |times| &mut times.base_us)?;
    tree.add(&store.select(new)?, |times| &mut times.new_us)?;
    let picture = Picture {
        title: "Time after, and the change in self time".into(),
        unit: "µs",
        lines: tree.folded_lines(),
        palette: None,
        legend: vec![("slower", [255, 110, 110]), ("unchanged", GREY), ("faster", [110, 110, 255])],
        why_empty: "Neither side has ticks.",
    };
    picture.draw(out)
}

/// Means over the recordings of each side.
#[derive(Clone, Copy, Default)]
struct Times {
    base_us: f64,
    new_us: f64,
}

impl Times {
    fn longer(&self) -> f64 {
        self.base_us.max(self.new_us)
    }
}

impl AddAssign for Times {
    fn add_assign(&mut self, other: Self) {
        self.base_us += other.base_us;
        self.new_us += other.new_us;
    }
}

/// The stacks of all runs of both sides, merged by the labels of their frames.
#[derive(Default)]
struct SharedTree {
    labels: Strings,
    stacks: Forest<u32>,
    /// By node.
    self_times: Vec<Times>,
}

impl SharedTree {
    fn add(&mut self, scope: &Scope<'_>, side: impl Fn(&mut Times) -> &mut f64) -> Result<()> {
        let infos = scope.runs().iter().map(|run| scope.run_info(*run)).collect::<Result<Vec<_>>>()?;
        let recordings = infos.iter().map(|info| &info.recording).collect::<BTreeSet<_>>().len();
        for (run, info) in scope.runs().iter().zip(&infos) {
            let (samples, _) = scope.load_samples(*run)?;
            // Without lines, so that an edit above a function does not make it another.
            let label_ids: Vec<u32> =
                scope.functions(*run)?.iter().map(|function| self.labels.id(&label_at(function, None))).collect();
            let places = samples.graft(&mut self.stacks, |frame| Some(label_ids[frame.function]));
            self.self_times.resize(self.stacks.nodes.len(), Times::default());
            let mean_tick_us = info.tick_us as f64 / recordings as f64;
            for node in samples.ticks.iter().filter_map(|tick| places[tick.stack]) {
                *side(&mut self.self_times[node]) += mean_tick_us;
            }
        }
        Ok(())
    }

    fn total_times(&self) -> Vec<Times> {
        let mut totals = self.self_times.clone();
        for (index, node) in self.stacks.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                let total = totals[index];
                totals[parent] += total;
            }
        }
        totals
    }

    /// A line for each of the heaviest nodes, and one for the other callees of each.
    fn folded_lines(&self) -> Vec<String> {
        let totals = self.total_times();
        let cutoff = cutoff_us(&totals);
        let is_drawn = |node: StackId| totals[node].longer() > cutoff;
        let mut drawn = Vec::new();
        let mut too_small_by_caller = BTreeMap::<Option<StackId>, Times>::new();
        for (index, node) in self.stacks.nodes.iter().enumerate() {
            let id = StackId::at(index);
            if is_drawn(id) {
                drawn.push((self.path(Some(id)), self.self_times[id]));
            } else if node.parent.is_none_or(is_drawn) {
                *too_small_by_caller.entry(node.parent).or_default() += totals[id];
            }
        }
        for (caller, times) in too_small_by_caller {
            let mut path = self.path(caller);
            path.push(TOO_SMALL);
            drawn.push((path, times));
        }
        drawn.retain(|(_, times)| times.longer() > 0.0);
        drawn
            .iter()
            .map(|(path, times)| format!("{} {:.0} {:.0}", path.join(";"), times.base_us, times.new_us))
            .collect()
    }

    /// The labels from the root to a node.
    fn path(&self, node: Option<StackId>) -> Vec<&str> {
        let nodes = successors(node, |node| self.stacks.nodes[*node].parent);
        let mut labels: Vec<&str> =
            nodes.map(|node| &*self.labels.list[self.stacks.nodes[node].frame as usize]).collect();
        labels.reverse();
        labels
    }
}

/// The time that no more than `MAX_FRAMES` nodes exceed.
fn cutoff_us(totals: &[Times]) -> f64 {
    if totals.len() <= MAX_FRAMES {
        return 0.0;
    }
    let mut times: Vec<f64> = totals.iter().map(Times::longer).collect();
    let (_, cutoff, _) = times.select_nth_unstable_by(MAX_FRAMES, |a, b| b.total_cmp(a));
    *cutoff
}

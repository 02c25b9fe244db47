//! The call tree as rows.

use serde::Serialize;

use super::Scope;
use crate::error::Result;
use crate::model::{Category, RunId};
use crate::samples::{Frame, Pruning};

/// How to build a call tree.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TreeOptions {
    /// Start from the functions that were running and go up to their callers.
    pub bottom_up: bool,
    /// Leave out nodes with less than this share of the selected ticks, 0 to 100.
    pub min_pct: f64,
    /// Leave out nodes this deep or deeper.
    pub max_depth: Option<usize>,
    /// Of the other nodes of each run, keep only this many: the heaviest.
    pub max_nodes: Option<usize>,
}

/// A node of a call tree.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct TreeRow<'a> {
    /// The run.
    pub run_id: RunId,
    /// 0 for a root.
    pub depth: usize,
    /// Joins to `functions.id`.
    pub function_id: i64,
    /// The function's name.
    pub name: &'a str,
    /// Its script.
    pub script: Option<&'a str>,
    /// Its line.
    pub line: Option<u32>,
    /// Its column.
    pub col: Option<u32>,
    /// What kind of code it is.
    pub category: Category,
    /// Ticks whose stacks have the path from the root to here.
    pub total_ticks: u32,
    /// Their share of the selected ticks, 0 to 100.
    pub total_pct: f64,
    /// Those of them with this node as the innermost frame.
    pub self_ticks: u32,
}

impl Scope<'_> {
    /// Visits the call tree of each selected run depth first, the heaviest child first, until
    /// `visit` returns `false`. The tiers of a function are one node.
    ///
    /// Returns how many nodes [`TreeOptions::max_nodes`] left out.
    pub fn tree(&self, options: &TreeOptions, mut visit: impl FnMut(TreeRow<'_>) -> Result<bool>) -> Result<usize> {
        let mut surplus = 0;
        for &run_id in self.runs() {
            let (samples, _) = self.load_samples(run_id)?;
            let functions = self.functions(run_id)?;
            let all_ticks = samples.ticks.len() as f64;
            let pruning = Pruning {
                min_ticks: (options.min_pct * all_ticks / 100.0).ceil() as u32,
                max_depth: options.max_depth.unwrap_or(usize::MAX),
                max_nodes: options.max_nodes.unwrap_or(usize::MAX),
            };
            let key = |frame: Frame| frame.function;
            let tree = match options.bottom_up {
                true => samples.bottom_up_tree(pruning, key, |_| 0),
                false => samples.top_down_tree(pruning, key, |_| 0),
            };
            surplus += tree.surplus;
            for node in tree.nodes {
                let function = &functions[node.key];
                let row = TreeRow {
                    run_id,
                    depth: node.depth,
                    function_id: function.id,
                    name: &function.name,
                    script: function.script.as_deref(),
                    line: function.line,
                    col: function.col,
                    category: function.category,
                    total_ticks: node.ticks,
                    total_pct: 100.0 * f64::from(node.ticks) / all_ticks,
                    self_ticks: match (options.bottom_up, node.depth) {
                        (false, _) => node.ending,
                        (true, 0) => node.ticks,
                        (true, _) => 0,
                    },
                };
                if !visit(row)? {
                    return Ok(surplus);
                }
            }
        }
        Ok(surplus)
    }
}

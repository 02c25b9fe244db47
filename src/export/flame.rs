//! What the flame graphs share: frames coloured by kind of time, pruned to what can be drawn.

use std::io::Write;

use crate::error::Result;
use crate::local_file::base_name;
use crate::model::{Category, FunctionId, Tier};
use crate::output::text::printable;
use crate::report::{FunctionInfo, Scope};
use crate::samples::{Frame, Merged, Pruning};

/// A frame narrower than this part of the whole is under a pixel wide on any screen.
const FINEST_PART: usize = 4000;

/// The kinds of time, with their colours.
pub(super) const KINDS: [(&str, [u8; 3]); 9] = [
    ("interpreted", [244, 162, 140]),
    ("baseline", [247, 205, 120]),
    ("optimized", [138, 205, 148]),
    ("inlined", [190, 228, 182]),
    ("builtin", [150, 196, 236]),
    ("native", [186, 176, 226]),
    ("GC", [232, 160, 204]),
    ("waiting", [208, 212, 218]),
    ("JavaScript", [226, 214, 150]),
];

pub(super) struct Flame {
    pub functions: Vec<FunctionInfo>,
    /// Each is tinted by the kind that most of its ticks were.
    pub nodes: Vec<Merged<FunctionId>>,
}

impl Flame {
    /// With `max_nodes`, the lightest nodes are left out, but still count for their parents.
    pub fn of(scope: &Scope<'_>, bottom_up: bool, max_nodes: Option<usize>) -> Result<Self> {
        let (samples, _) = scope.samples()?;
        let (functions, tiers) = (scope.functions(scope.main_run())?, scope.tiers(scope.main_run())?);
        let kind = |frame: Frame| match (samples.categories[frame.function], frame.code.map(|code| tiers[code])) {
            _ if frame.inlined => 3,
            (Category::Js, Some(Tier::Interpreter)) => 0,
            (Category::Js | Category::Wasm, Some(tier)) => 1 + usize::from(tier.is_optimized()),
            (Category::Js, None) => 8,
            (Category::Builtin | Category::RegExp, _) => 4,
            (Category::Gc, _) => 6,
            (Category::Wait, _) => 7,
            _ => 5,
        };
        let ticks = samples.ticks.len();
        let min_ticks = max_nodes.map_or(1, |_| (ticks / FINEST_PART) as u32);
        let mut nodes =
            samples.merged_tree(bottom_up, Pruning { min_ticks, max_depth: usize::MAX }, |frame| frame.function, kind);
        if let Some(max_nodes) = max_nodes.filter(|max_nodes| nodes.len() > *max_nodes) {
            // No node outweighs its parent, which comes first, so the heaviest still form a tree.
            let mut order: Vec<usize> = (0..nodes.len()).collect();
            order.sort_by_key(|index| std::cmp::Reverse(nodes[*index].ticks));
            let mut is_kept = vec![false; nodes.len()];
            order[..max_nodes].iter().for_each(|index| is_kept[*index] = true);
            let mut is_kept = is_kept.into_iter();
            nodes.retain(|_| is_kept.next() == Some(true));
        }
        Ok(Self { functions, nodes })
    }

    /// Visits each node with the labels from its root to it, joined by semicolons.
    pub fn for_each_path<'a>(
        &self,
        label: impl Fn(&Merged<FunctionId>) -> std::borrow::Cow<'a, str>,
        mut visit: impl FnMut(usize, &str) -> std::io::Result<()>,
    ) -> std::io::Result<()> {
        let (mut path, mut ends) = (String::new(), vec![0]);
        for (index, node) in self.nodes.iter().enumerate() {
            ends.truncate(node.depth + 1);
            path.truncate(ends[node.depth]);
            path += if node.depth > 0 { ";" } else { "" };
            path += &label(node);
            ends.push(path.len());
            visit(index, &path)?;
        }
        Ok(())
    }
}

/// A frame of a folded stack, where a semicolon ends the frame and a last number is the count.
pub(super) fn frame_label(function: &FunctionInfo, with_line: bool) -> String {
    let line = function.line.filter(|_| with_line).map_or_else(String::new, |line| format!(":{line}"));
    let place = function.script.as_deref().map_or_else(String::new, |script| format!(" ({}{line})", base_name(script)));
    let label = printable(&format!("{}{place}", function.name)).replace(';', "；");
    let is_misread = label.starts_with(' ')
        || label.starts_with("# ")
        || label.rsplit(' ').next().is_some_and(|last| last.is_empty() || last.parse::<f64>().is_ok());
    if is_misread { format!("\"{label}\"") } else { label }
}

/// Writes every distinct stack on a line, outermost frame first, with its ticks.
pub fn folded(scope: &Scope<'_>, bottom_up: bool, mut out: impl Write) -> Result<()> {
    let flame = Flame::of(scope, bottom_up, None)?;
    let labels: Vec<String> = flame.functions.iter().map(|function| frame_label(function, true)).collect();
    let write = |index: usize, path: &str| match flame.nodes[index].ending {
        0 => Ok(()),
        ticks => writeln!(out, "{path} {ticks}"),
    };
    Ok(flame.for_each_path(|node| labels[node.key].as_str().into(), write)?)
}

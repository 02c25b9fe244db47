//! What the flame graphs share: frames coloured by kind of time, pruned to what can be drawn.

use std::io;

use crate::error::Result;
use crate::local_file::base_name;
use crate::model::{Category, FunctionId, Tier};
use crate::output::text::printable;
use crate::report::{FunctionInfo, Scope};
use crate::samples::{Frame, Merged, Pruning};

/// A frame narrower than this part of the whole is under a pixel wide on any screen.
const FINEST_PART: usize = 4000;

/// How to stack the frames of a flame graph.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FlameOptions {
    /// Start from the functions that were running and go up to their callers.
    pub bottom_up: bool,
}

pub(super) type Rgb = [u8; 3];

#[derive(Clone, Copy)]
pub(super) enum TimeKind {
    Interpreted,
    Baseline,
    Optimized,
    Inlined,
    Builtin,
    Native,
    Gc,
    Waiting,
    /// JavaScript whose tier is not known.
    JavaScript,
}

impl TimeKind {
    /// In the order of declaration, so that a tint indexes it.
    pub const ALL: [Self; 9] = [
        Self::Interpreted,
        Self::Baseline,
        Self::Optimized,
        Self::Inlined,
        Self::Builtin,
        Self::Native,
        Self::Gc,
        Self::Waiting,
        Self::JavaScript,
    ];

    fn of(frame: Frame, category: Category, tier: Option<Tier>) -> Self {
        match (category, tier) {
            _ if frame.inlined => Self::Inlined,
            (Category::Js, Some(Tier::Interpreter)) => Self::Interpreted,
            (Category::Js | Category::Wasm, Some(tier)) if tier.is_optimized() => Self::Optimized,
            (Category::Js | Category::Wasm, Some(_)) => Self::Baseline,
            (Category::Js, None) => Self::JavaScript,
            (Category::Builtin | Category::RegExp, _) => Self::Builtin,
            (Category::Gc, _) => Self::Gc,
            (Category::Wait, _) => Self::Waiting,
            _ => Self::Native,
        }
    }

    pub fn tint(self) -> usize {
        self as usize
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Interpreted => "interpreted",
            Self::Baseline => "baseline",
            Self::Optimized => "optimized",
            Self::Inlined => "inlined",
            Self::Builtin => "builtin",
            Self::Native => "native",
            Self::Gc => "GC",
            Self::Waiting => "waiting",
            Self::JavaScript => "JavaScript",
        }
    }

    pub fn colour(self) -> Rgb {
        match self {
            Self::Interpreted => [244, 162, 140],
            Self::Baseline => [247, 205, 120],
            Self::Optimized => [138, 205, 148],
            Self::Inlined => [190, 228, 182],
            Self::Builtin => [150, 196, 236],
            Self::Native => [186, 176, 226],
            Self::Gc => [232, 160, 204],
            Self::Waiting => [208, 212, 218],
            Self::JavaScript => [226, 214, 150],
        }
    }
}

pub(super) struct Flame {
    pub functions: Vec<FunctionInfo>,
    /// Each is tinted by the kind that most of its ticks were.
    pub nodes: Vec<Merged<FunctionId>>,
}

impl Flame {
    pub fn whole(scope: &Scope<'_>, options: &FlameOptions) -> Result<Self> {
        Self::pruned(scope, options, Pruning::NONE)
    }

    /// The heaviest frames of those that are wide enough to see.
    pub fn drawable(scope: &Scope<'_>, options: &FlameOptions, max_nodes: usize) -> Result<Self> {
        let (samples, _) = scope.samples()?;
        let min_ticks = (samples.ticks.len() / FINEST_PART) as u32;
        Self::pruned(scope, options, Pruning { min_ticks, max_nodes, ..Pruning::NONE })
    }

    fn pruned(scope: &Scope<'_>, options: &FlameOptions, pruning: Pruning) -> Result<Self> {
        let (samples, _) = scope.samples()?;
        let tiers = scope.tiers(scope.main_run())?;
        let key = |frame: Frame| frame.function;
        let tint = |frame: Frame| {
            TimeKind::of(frame, samples.categories[frame.function], frame.code.map(|code| tiers[code])).tint()
        };
        let tree = match options.bottom_up {
            true => samples.bottom_up_tree(pruning, key, tint),
            false => samples.top_down_tree(pruning, key, tint),
        };
        Ok(Self { functions: scope.functions(scope.main_run())?, nodes: tree.nodes })
    }

    /// Visits each node's index with the labels from its root to it, joined by semicolons.
    pub fn for_each_path<'a>(
        &self,
        label: impl Fn(usize) -> &'a str,
        mut visit: impl FnMut(usize, &str) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut path = String::new();
        let mut ends = vec![0];
        for (index, node) in self.nodes.iter().enumerate() {
            ends.truncate(node.depth + 1);
            path.truncate(ends[node.depth]);
            if node.depth > 0 {
                path.push(';');
            }
            path += label(index);
            ends.push(path.len());
            visit(index, &path)?;
        }
        Ok(())
    }
}

/// `name (file:line)`.
pub(super) fn frame_label(function: &FunctionInfo) -> String {
    label_at(function, function.line)
}

/// A frame of a folded stack, where a semicolon ends the frame and a last number is the count.
pub(super) fn label_at(function: &FunctionInfo, line: Option<u32>) -> String {
    let line = line.map_or_else(String::new, |line| format!(":{line}"));
    let place = function.script.as_deref().map_or_else(String::new, |script| format!(" ({}{line})", base_name(script)));
    let label = printable(&format!("{}{place}", function.name)).replace(';', "；");
    let is_misread = label.starts_with(' ')
        || label.starts_with("# ")
        || label.rsplit(' ').next().is_some_and(|last| last.is_empty() || last.parse::<f64>().is_ok());
    if is_misread { format!("\"{label}\"") } else { label }
}

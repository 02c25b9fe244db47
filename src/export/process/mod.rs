//! The two outputs of `node --prof-process`, from a stored run.

mod json;
mod text;

use std::hash::Hash;

use foldhash::HashMap;

use crate::error::Result;
use crate::model::{Category, EVAL, FunctionId, Id, Tier, VmState};
use crate::report::{FunctionInfo, Scope};
use crate::samples::{Forest, Frame, Frames, Samples};
pub use json::preprocess_json;
pub use text::{ProcessOptions, process_text};

/// A run as V8's tick processor sees it: no inlined or skipped frames, and the code at the pc where our
/// stacks say only that the thread was collecting or waiting.
struct RealFrames {
    samples: Samples,
    functions: Vec<FunctionInfo>,
    tiers: Vec<Tier>,
}

impl RealFrames {
    fn of(scope: &Scope<'_>) -> Result<Self> {
        let run = scope.main_run();
        let (mut samples, ids) = scope.load_samples(run)?;
        let mut functions = scope.functions(run)?;
        let tiers = scope.tiers(run)?;
        let at_pc = match scope.selection().focus {
            // A focus has removed ticks, so the two lists would not line up.
            Some(_) => vec![None; samples.ticks.len()],
            None => scope.functions_at_pc(run)?,
        };
        let is_real = |frame: Frame| {
            let function = &functions[frame.function];
            let was_skipped = frame.code.is_none() && !tiers.is_empty() && function.category == Category::Js;
            !frame.inlined && !was_skipped && !is_placeholder(function)
        };
        let mut tree = Forest::default();
        let mut frames = Frames::default();
        let places = samples.graft(&mut tree, |frame| is_real(frame).then(|| frames.intern(frame)));

        let mut unknown =
            functions.iter().position(|function| function.category == Category::Unknown).map(FunctionId::at);
        for (tick, at_pc) in samples.ticks.iter_mut().zip(at_pc) {
            let leaf = samples.frames[samples.nodes[tick.stack].frame].function;
            let place = places[tick.stack];
            if let Some(place) = place
                && !is_placeholder(&functions[leaf])
            {
                tick.stack = place;
                continue;
            }
            let function = match at_pc.and_then(|id| ids.function.local(id, samples.categories.len())) {
                Some(named) => named,
                None if tick.state == VmState::Gc => *unknown.get_or_insert_with(|| {
                    let nameless = FunctionInfo { category: Category::Unknown, ..functions[leaf].clone() };
                    Id::push(&mut functions, nameless)
                }),
                None => leaf,
            };
            tick.stack = tree.child(place, frames.intern(Frame::without_code(function)));
        }
        samples.nodes = tree.nodes;
        samples.frames = frames;
        Ok(Self { samples, functions, tiers })
    }

    fn tier(&self, frame: Frame) -> Option<Tier> {
        frame.code.map(|code| self.tiers[code])
    }

    /// Numbers the distinct keys of the frames from 0.
    fn distinct<K: Eq + Hash>(&self, key: impl Fn(Frame) -> K) -> Distinct {
        let mut number_of_key = HashMap::default();
        let mut distinct = Distinct::default();
        for frame in self.samples.frames.iter() {
            let next = distinct.examples.len();
            let number = *number_of_key.entry(key(frame)).or_insert(next);
            if number == next {
                distinct.examples.push(frame);
            }
            distinct.numbers.push(number);
        }
        distinct
    }
}

#[derive(Default)]
struct Distinct {
    /// By frame: the number of its key.
    numbers: Vec<usize>,
    /// By number: a frame with that key.
    examples: Vec<Frame>,
}

/// Whether it stands for collecting or waiting, rather than for code.
fn is_placeholder(function: &FunctionInfo) -> bool {
    matches!(function.category, Category::Gc | Category::Wait) && function.library.is_none()
}

/// `name script:line:col`, as V8 logs a function.
fn logged_name(function: &FunctionInfo) -> String {
    let name = if function.is_anonymous() { "" } else { &function.name };
    let Some(script) = &function.script else { return name.into() };
    let place = [function.line, function.col].iter().flatten().map(|number| format!(":{number}")).collect::<String>();
    format!("{name} {}{place}", if script == EVAL { "" } else { script })
}

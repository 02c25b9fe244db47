//! The two outputs of `node --prof-process`, from a stored run.

mod json;
mod text;

use foldhash::HashMap;

use crate::error::Result;
use crate::model::{Category, FunctionId, Id, StackId, Tier, VmState};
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
        let functions = scope.functions(run)?;
        let sql =
            format!("SELECT pc_function_id FROM ticks WHERE run_id = ? AND {} ORDER BY id", scope.tick_condition());
        let at_pc: Vec<Option<i64>> = scope.store.column(&sql, &[&run.0])?;
        let is_placeholder = |frame: Frame| {
            matches!(functions[frame.function].category, Category::Gc | Category::Wait)
                && functions[frame.function].library.is_none()
        };

        let tiers = scope.tiers(run)?;
        let was_skipped = |frame: Frame| {
            frame.code.is_none() && !tiers.is_empty() && functions[frame.function].category == Category::Js
        };
        let is_real = |frame: Frame| !frame.inlined && !is_placeholder(frame) && !was_skipped(frame);

        let (mut tree, mut frames) = (Forest::default(), Frames::default());
        let places = samples.graft(&mut tree, |frame| is_real(frame).then(|| frames.intern(frame)));
        let mut functions = functions.clone();
        let mut unknown: Option<FunctionId> =
            functions.iter().position(|function| function.category == Category::Unknown).map(Id::at);
        // A focus has removed ticks, and then the two lists no longer line up.
        let at_pc = at_pc.into_iter().map(|id| id.filter(|_| scope.selection.focus.is_none()));
        for (tick, at_pc) in samples.ticks.iter_mut().zip(at_pc) {
            let (leaf, place): (Frame, Option<StackId>) =
                (samples.frames[samples.nodes[tick.stack].frame], places[tick.stack]);
            tick.stack = place.filter(|_| !is_placeholder(leaf)).unwrap_or_else(|| {
                let named = at_pc.and_then(|id| ids.function.local(id, samples.categories.len()));
                let function = named.or((tick.state != VmState::Gc).then_some(leaf.function));
                let function = function.unwrap_or_else(|| {
                    let nameless = FunctionInfo { category: Category::Unknown, ..functions[leaf.function].clone() };
                    *unknown.get_or_insert_with(|| Id::push(&mut functions, nameless))
                });
                tree.child(place, frames.intern(Frame::without_code(function)))
            });
        }
        (samples.nodes, samples.frames) = (tree.nodes, frames);
        Ok(Self { samples, functions, tiers })
    }

    /// Numbers the distinct keys of the frames from 0. Returns each frame's number, and a frame of each key.
    fn distinct<K: Copy + Eq + std::hash::Hash>(&self, key: impl Fn(Frame) -> K) -> (Vec<usize>, Vec<Frame>) {
        let (mut numbers, mut examples) = (HashMap::default(), Vec::new());
        let number = |frame: Frame| {
            let number = *numbers.entry(key(frame)).or_insert(examples.len());
            examples.extend((number == examples.len()).then_some(frame));
            number
        };
        (self.samples.frames.iter().map(number).collect(), examples)
    }
}

/// `name script:line:col`, as V8 logs a function.
fn logged_name(function: &FunctionInfo) -> String {
    let name = if function.name == "(anonymous)" { "" } else { &function.name };
    let Some(script) = &function.script else { return name.into() };
    let place = [function.line, function.col].iter().flatten().map(|number| format!(":{number}")).collect::<String>();
    format!("{name} {}{place}", if script == "(eval)" { "" } else { script })
}

//! Reads a `.cpuprofile`, as `node --cpu-prof` and DevTools save it, into the same rows as a log.

use std::borrow::Cow;
use std::io::Read;

use foldhash::HashMap;
use serde::Deserialize;

use super::ImportOptions;
use super::draft::{Draft, Parts, TickRow};
use super::notes::Notes;
use super::rows::{Bailout, Function, Functions, Lines, Place, Profile, RunInfo, Scripts, Timeline};
use crate::error::Result;
use crate::model::{Category, EVAL, FrameId, FunctionId, LineId, Position, StackId, VmState};
use crate::samples::{Forest, Frame, Frames, Sample, Samples};

const MAX_BYTES: u64 = 2 << 30;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CpuProfile<'a> {
    #[serde(borrow)]
    nodes: Vec<ProfileNode<'a>>,
    start_time: f64,
    end_time: f64,
    samples: Vec<i64>,
    time_deltas: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ProfileNode<'a> {
    id: i64,
    #[serde(borrow)]
    call_frame: CallFrame<'a>,
    /// Profiles cut out of a trace name the parent instead of the children.
    parent: Option<i64>,
    #[serde(default)]
    children: Vec<i64>,
    #[serde(default, borrow)]
    deopt_reason: Cow<'a, str>,
    #[serde(default)]
    position_ticks: Vec<LineTicks>,
}

/// Its line and column count from 0.
#[derive(Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
struct CallFrame<'a> {
    #[serde(borrow)]
    function_name: Cow<'a, str>,
    #[serde(default, borrow)]
    url: Cow<'a, str>,
    line_number: Option<i64>,
    column_number: Option<i64>,
}

/// Its line counts from 1.
#[derive(Deserialize)]
struct LineTicks {
    line: u32,
    ticks: usize,
}

#[derive(Default)]
struct Builder {
    scripts: Scripts,
    functions: Functions,
    lines: Lines,
    frames: Frames,
    notes: Notes,
}

pub(super) fn draft(reader: impl Read, options: &ImportOptions) -> Result<Draft> {
    let mut json = Vec::new();
    reader.take(MAX_BYTES + 1).read_to_end(&mut json).map_err(|cause| options.refuse(cause))?;
    if json.len() as u64 > MAX_BYTES {
        return Err(options.refuse(format!("it is JSON of more than the limit of {} GiB", MAX_BYTES >> 30)));
    }
    let parsed: CpuProfile<'_> = serde_json::from_slice(&json).map_err(|cause| {
        options.refuse(format!("it is not a V8 log, nor a whole .cpuprofile ({cause}); record it again"))
    })?;
    options.check_cancelled()?;
    let (profile, mut samples) =
        convert(&parsed, options).ok_or_else(|| options.refuse("its nodes and samples do not form a call tree"))?;
    let timeline = Timeline::new(Vec::new(), samples.ticks.len(), profile.info.duration_us, &[]);
    samples.labels = timeline.label_ids.clone();
    Ok(Draft {
        digests: vec![xxhash_rust::xxh3::xxh3_64(&json)],
        notes: profile.notes.clone(),
        sources: Vec::new(),
        timeline,
        parts: Parts::new(move |outlet| {
            for sample in &samples.ticks {
                outlet.add(
                    TickRow { sample: *sample, pc: None, pc_function: None },
                    &samples.nodes,
                    &samples.frames,
                )?;
            }
            Ok((profile, samples))
        }),
    })
}

fn convert(parsed: &CpuProfile<'_>, options: &ImportOptions) -> Option<(Profile, Samples)> {
    let scripts = Scripts::new(options, false);
    let mut builder = Builder { scripts, ..Builder::default() };
    let indexes: HashMap<i64, usize> = parsed.nodes.iter().map(|node| node.id).zip(0..).collect();
    let (tree, stacks) = builder.tree(parsed, &indexes)?;
    let samples: Vec<usize> = parsed.samples.iter().map(|id| indexes.get(id).copied()).collect::<Option<_>>()?;
    (samples.len() == parsed.time_deltas.len()).then_some(())?;

    let (mut time, mut ticks, mut tree) = (0.0, Vec::new(), tree);
    // The format has a node's ticks by line but not which sample each was, so they are dealt out in turn.
    let mut dealt = vec![(0, 0); parsed.nodes.len()];
    for (index, delta) in samples.into_iter().zip(&parsed.time_deltas) {
        time += delta;
        let node = &parsed.nodes[index];
        let unknown = || {
            let function = builder.functions.named(Category::Unknown, "(unknown)");
            tree.child(None, builder.frames.intern(Frame::without_code(function)))
        };
        let stack = stacks[index].unwrap_or_else(unknown);
        let (entry, used) = &mut dealt[index];
        while node.position_ticks.get(*entry).is_some_and(|line| *used >= line.ticks) {
            (*entry, *used) = (*entry + 1, 0);
        }
        *used += 1;
        let function = builder.frames[tree.nodes[stack].frame].function;
        let line = node.position_ticks.get(*entry).and_then(|line| builder.line(function, line.line));
        let state = match &*node.call_frame.function_name {
            "(idle)" => VmState::Idle,
            "(garbage collector)" => VmState::Gc,
            "(program)" => VmState::Other,
            _ => VmState::Js,
        };
        ticks.push(Sample { time_us: Some(time as i64), stack, line, segment: 0, state });
    }

    let duration_us = Some((parsed.end_time - parsed.start_time).max(time) as i64);
    let functions = builder.functions.rows.iter().zip(0..);
    let bailouts = functions.filter_map(|(function, index)| {
        let (name, reason) = (function.name.clone(), function.bailout_reason.clone()?);
        Some(Bailout { name, reason, function: Some(crate::model::Id::at(index)), time_us: Some(0), segment: 0 })
    });
    let categories = builder.functions.categories();
    let profile = Profile {
        info: RunInfo { format: "cpuprofile", duration_us, ..RunInfo::default() },
        bailouts: bailouts.collect(),
        scripts: builder.scripts.rows,
        functions: builder.functions.rows,
        lines: builder.lines.rows,
        notes: builder.notes.to_vec(),
        ..Profile::default()
    };
    Some((profile, Samples { nodes: tree.nodes, frames: builder.frames, ticks, categories, labels: Vec::new() }))
}

impl Builder {
    /// Returns each node's stack; the root has none. `None` if the nodes are no tree.
    fn tree(
        &mut self,
        parsed: &CpuProfile<'_>,
        indexes: &HashMap<i64, usize>,
    ) -> Option<(Forest<FrameId>, Vec<Option<StackId>>)> {
        let mut parents = vec![None; parsed.nodes.len()];
        for (index, node) in parsed.nodes.iter().enumerate() {
            for child in &node.children {
                parents[*indexes.get(child)?] = Some(index);
            }
            if let Some(parent) = node.parent {
                parents[index] = Some(*indexes.get(&parent)?);
            }
        }
        let (mut tree, mut functions) = (Forest::default(), HashMap::default());
        let mut stacks: Vec<Option<Option<StackId>>> = vec![None; parents.len()];
        for start in 0..parents.len() {
            let unplaced = std::iter::successors(Some(start), |index| parents[*index])
                .take_while(|index| stacks[*index].is_none());
            let path: Vec<usize> = unplaced.take(parents.len() + 1).collect();
            for index in path.into_iter().rev() {
                // In a cycle, the outermost parent is still unplaced.
                let parent = parents[index].map_or(Some(None), |parent| stacks[parent])?;
                let node = &parsed.nodes[index];
                stacks[index] =
                    Some((parents[index].is_some() || node.call_frame.function_name != "(root)").then(|| {
                        let function =
                            *functions.entry(&node.call_frame).or_insert_with(|| self.function(&node.call_frame));
                        if !matches!(&*node.deopt_reason, "" | "no reason") {
                            self.functions.rows[function].bailout_reason = Some(node.deopt_reason.to_string());
                        }
                        tree.child(parent, self.frames.intern(Frame::without_code(function)))
                    }));
            }
        }
        Some((tree, stacks.into_iter().map(Option::flatten).collect()))
    }

    fn function(&mut self, frame: &CallFrame<'_>) -> FunctionId {
        let from_one = |number: Option<i64>| u32::try_from(number?).ok()?.checked_add(1);
        let position = from_one(frame.line_number).map(|line| Position { line, col: from_one(frame.column_number) });
        let (name, url) = (&*frame.function_name, &*frame.url);
        let (category, name) = match name {
            _ if url.starts_with("wasm://") => (Category::Wasm, name),
            _ if !url.is_empty() || position.is_some() => {
                let script = self.scripts.named(if url.is_empty() { EVAL } else { url }, &mut self.notes);
                return self.functions.intern(Function::in_script(name, script, position, &mut self.scripts));
            }
            "(idle)" => (Category::Wait, name),
            "(garbage collector)" => (Category::Gc, name),
            "(unknown)" | "(unresolved function)" => (Category::Unknown, name),
            _ => name.strip_prefix("RegExp: ").map_or((Category::Native, name), |pattern| (Category::RegExp, pattern)),
        };
        self.functions.named(category, name)
    }

    /// A line without a column cannot be followed through a source map, so it stays generated.
    fn line(&mut self, function: FunctionId, line: u32) -> Option<LineId> {
        let script = self.functions.rows[function].logged_script?;
        self.lines.intern(function, Place { script, position: Some(Position { line, col: None }), generated: None })
    }
}

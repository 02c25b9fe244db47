//! pprof's `profile.proto`, gzipped.

use std::collections::BTreeMap;
use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use foldhash::HashMap;
use prost::Message;

use crate::error::Result;
use crate::model::{Category, FunctionId, Id, StackId};
use crate::report::Scope;
use crate::samples::{Forest, Samples};

/// Encoded messages merge when concatenated, so samples go out in batches.
const SAMPLES_PER_BATCH: usize = 1024;

#[derive(Message)]
struct Profile {
    #[prost(message, repeated, tag = "1")]
    sample_types: Vec<ValueType>,
    #[prost(message, repeated, tag = "2")]
    samples: Vec<Sample>,
    #[prost(message, repeated, tag = "4")]
    locations: Vec<Location>,
    #[prost(message, repeated, tag = "5")]
    functions: Vec<Function>,
    #[prost(string, repeated, tag = "6")]
    strings: Vec<String>,
    #[prost(int64, tag = "9")]
    time_nanos: i64,
    #[prost(int64, tag = "10")]
    duration_nanos: i64,
    #[prost(message, optional, tag = "11")]
    period_type: Option<ValueType>,
    #[prost(int64, tag = "12")]
    period: i64,
}

#[derive(Clone, Message)]
struct ValueType {
    #[prost(int64, tag = "1")]
    kind: i64,
    #[prost(int64, tag = "2")]
    unit: i64,
}

#[derive(Message)]
struct Sample {
    #[prost(uint64, repeated, tag = "1")]
    locations: Vec<u64>,
    #[prost(int64, repeated, tag = "2")]
    values: Vec<i64>,
    #[prost(message, repeated, tag = "3")]
    labels: Vec<Label>,
}

#[derive(Message)]
struct Label {
    #[prost(int64, tag = "1")]
    key: i64,
    #[prost(int64, tag = "2")]
    text: i64,
}

#[derive(Message)]
struct Location {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(message, repeated, tag = "4")]
    lines: Vec<Line>,
}

#[derive(Message)]
struct Line {
    #[prost(uint64, tag = "1")]
    function: u64,
    #[prost(int64, tag = "2")]
    line: i64,
}

#[derive(Message)]
struct Function {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(int64, tag = "2")]
    name: i64,
    #[prost(int64, tag = "4")]
    file: i64,
    #[prost(int64, tag = "5")]
    start_line: i64,
}

#[derive(Default)]
struct Strings(HashMap<String, i64>, Vec<String>);

impl Strings {
    fn id(&mut self, text: &str) -> i64 {
        self.0.get(text).copied().unwrap_or_else(|| {
            self.0.insert(text.into(), self.1.len() as i64);
            self.1.push(text.into());
            self.1.len() as i64 - 1
        })
    }
}

/// A location is one real frame: a function and those inlined into it, as a path in `chains`.
struct Locations {
    chains: Forest<FunctionId>,
    /// By node: the chain that ends with it, and the node that called the chain's first function.
    of_node: Vec<(StackId, Option<StackId>)>,
    /// Chains with the line that was running; their ids follow those of the plain chains.
    with_line: HashMap<(StackId, u32), u64>,
}

impl Locations {
    fn new(samples: &Samples) -> Self {
        let (mut chains, mut of_node) = (Forest::default(), Vec::with_capacity(samples.nodes.len()));
        for node in &samples.nodes {
            let frame = samples.frames[node.frame];
            let holder: Option<(StackId, Option<StackId>)> =
                node.parent.filter(|_| frame.inlined).map(|parent| of_node[parent]);
            of_node.push((
                chains.child(holder.map(|holder| holder.0), frame.function),
                holder.map_or(node.parent, |holder| holder.1),
            ));
        }
        Self { chains, of_node, with_line: HashMap::default() }
    }

    fn ids(&mut self, samples: &Samples, stack: StackId, mut line: Option<u32>) -> Vec<u64> {
        let frames = std::iter::successors(Some(self.of_node[stack]), |(_, caller)| Some(self.of_node[(*caller)?]));
        let id = |(chain, _): (StackId, _)| match line
            .take_if(|_| samples.categories[self.chains.nodes[chain].frame] == Category::Js)
        {
            Some(line) => {
                let next = (self.chains.nodes.len() + self.with_line.len()) as u64 + 1;
                *self.with_line.entry((chain, line)).or_insert(next)
            }
            None => chain.index() as u64 + 1,
        };
        frames.map(id).collect()
    }

    fn messages(&self) -> Vec<Location> {
        let plain = (0..self.chains.nodes.len()).map(|index| ((StackId::at(index), 0), index as u64 + 1));
        let location = |((chain, line), id): ((StackId, u32), u64)| {
            let links = std::iter::successors(Some(chain), |link| self.chains.nodes[*link].parent);
            let line = |link: StackId| Line {
                function: self.chains.nodes[link].frame.index() as u64 + 1,
                line: if link == chain { line.into() } else { 0 },
            };
            Location { id, lines: links.map(line).collect() }
        };
        let mut locations: Vec<_> =
            plain.chain(self.with_line.iter().map(|(key, id)| (*key, *id))).map(location).collect();
        locations.sort_unstable_by_key(|location| location.id);
        locations
    }
}

/// Writes the main run with inlined frames and lines, and the labels `segment` and `vm_state`.
pub fn pprof(scope: &Scope<'_>, out: impl Write) -> Result<()> {
    let (run, (samples, _)) = (scope.main_run(), scope.samples()?);
    let (numbers, tick_ns) = (scope.line_numbers(run)?, scope.label_and_tick_us(run)?.1.saturating_mul(1000));
    let labels: Vec<String> =
        scope.store.column("SELECT label FROM _segments WHERE run_id = ? ORDER BY id", &[&run.0])?;
    let mut counts = BTreeMap::new();
    for tick in &samples.ticks {
        *counts.entry((tick.stack, tick.line, tick.state, samples.labels[tick.segment as usize])).or_insert(0) += 1;
    }

    let (mut strings, mut locations) = (Strings::default(), Locations::new(samples));
    strings.id("");
    let (mut out, mut batch) = (GzEncoder::new(out, Compression::fast()), Profile::default());
    for ((stack, line, state, label), ticks) in counts {
        let labels = [("vm_state", state.as_str()), ("segment", labels.get(label as usize).map_or("", |label| label))];
        batch.samples.push(Sample {
            locations: locations.ids(samples, stack, line.map(|line| numbers[line])),
            values: vec![ticks, tick_ns.saturating_mul(ticks)],
            labels: labels.map(|(key, text)| Label { key: strings.id(key), text: strings.id(text) }).into(),
        });
        if batch.samples.len() == SAMPLES_PER_BATCH {
            out.write_all(&std::mem::take(&mut batch).encode_to_vec())?;
        }
    }

    let functions = scope.functions(run)?.into_iter().zip(1..).map(|(function, id)| {
        // pprof merges by name, so the nameless need their place in it.
        let name =
            if function.name == "(anonymous)" { super::flame::frame_label(&function, true) } else { function.name };
        let file = strings.id(&function.script.or(function.library).unwrap_or_default());
        Function { id, name: strings.id(&name), file, start_line: function.line.unwrap_or(0).into() }
    });
    (batch.functions, batch.locations) = (functions.collect(), locations.messages());
    let types = [("samples", "count"), ("cpu", "nanoseconds")]
        .map(|(kind, unit)| ValueType { kind: strings.id(kind), unit: strings.id(unit) });
    (batch.period_type, batch.period, batch.sample_types) = (Some(types[1].clone()), tick_ns, types.into());
    let nanos = |sql: &str| {
        Ok::<_, crate::Error>(scope.store.column::<Option<f64>>(sql, &[&run.0])?.pop().flatten().unwrap_or(0.0) as i64)
    };
    batch.time_nanos = nanos("SELECT unixepoch(coalesce(started_at, imported_at)) * 1e9 FROM runs WHERE id = ?")?;
    batch.duration_nanos = nanos("SELECT duration_us * 1e3 FROM runs WHERE id = ?")?;
    batch.strings = strings.1;
    out.write_all(&batch.encode_to_vec())?;
    Ok(out.finish().map(drop)?)
}

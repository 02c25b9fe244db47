//! The `.cpuprofile` of Chrome DevTools and VS Code.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::iter::successors;

use foldhash::HashMap;
use serde_json::json;

use crate::error::Result;
use crate::model::{ANONYMOUS, Category, Id, StackId};
use crate::report::{FunctionInfo, Scope};
use crate::samples::{Forest, Frame, Frames, Samples};

/// The root's id is 1.
fn node_id(node: StackId) -> usize {
    node.index() + 2
}

/// The part of a node that depends only on its function.
fn function_fields(function: &FunctionInfo, script_id: usize) -> String {
    let name = match (function.category, &*function.name) {
        (Category::RegExp, pattern) => format!("RegExp: {pattern}"),
        (Category::Js, ANONYMOUS) => String::new(),
        (_, name) => name.into(),
    };
    let from_zero = |number: Option<u32>| number.map_or(-1, |number| i64::from(number) - 1);
    let frame = json!({
        "functionName": name,
        "scriptId": script_id.to_string(),
        "url": function.script.as_deref().unwrap_or_default(),
        "lineNumber": from_zero(function.line),
        "columnNumber": from_zero(function.col),
    });
    let reason = function
        .bailout_reason
        .as_ref()
        .map_or_else(String::new, |reason| format!(r#","deoptReason":{}"#, json!(reason)));
    format!(r#","callFrame":{frame}{reason}"#)
}

fn write_list(out: &mut impl Write, name: &str, items: impl Iterator<Item = usize>) -> io::Result<()> {
    write!(out, r#","{name}":["#)?;
    for (index, item) in items.enumerate() {
        out.write_all(if index > 0 { b"," } else { b"" })?;
        out.write_all(itoa::Buffer::new().format(item).as_bytes())?;
    }
    out.write_all(b"]")
}

/// Writes the main run. Viewers stretch a sample to the next, so ticks are spaced evenly and gaps left out.
pub fn cpuprofile(scope: &Scope<'_>, mut out: impl Write) -> Result<()> {
    let run = scope.main_run();
    let (samples, _) = scope.load_samples(run)?;
    let samples = merge_tiers(samples);
    let fields = fields_by_function(&scope.functions(run)?);
    let lines = line_ticks(&samples, scope.line_numbers(run)?);
    let tick_us = scope.run_info(run)?.tick_us.max(1) as usize;

    write!(out, r#"{{"nodes":["#)?;
    write_nodes(&mut out, &samples, &fields, lines)?;
    write!(out, r#"],"startTime":0,"endTime":{}"#, tick_us.saturating_mul(samples.ticks.len() + 1))?;
    write_list(&mut out, "samples", samples.ticks.iter().map(|tick| node_id(tick.stack)))?;
    write_list(&mut out, "timeDeltas", samples.ticks.iter().map(|_| tick_us))?;
    Ok(writeln!(out, "}}")?)
}

/// The format knows functions, but not their code objects.
fn merge_tiers(mut samples: Samples) -> Samples {
    let mut tree = Forest::default();
    let mut frames = Frames::default();
    let places = samples.graft(&mut tree, |frame| Some(frames.intern(Frame::without_code(frame.function))));
    for tick in &mut samples.ticks {
        tick.stack = places[tick.stack].unwrap_or(tick.stack);
    }
    Samples { nodes: tree.nodes, frames, ..samples }
}

fn fields_by_function(functions: &[FunctionInfo]) -> Vec<String> {
    let mut script_ids = HashMap::default();
    let mut fields = Vec::with_capacity(functions.len());
    for function in functions {
        let next = script_ids.len() + 1;
        let script_id = function.script.as_ref().map_or(0, |script| *script_ids.entry(script).or_insert(next));
        fields.push(function_fields(function, script_id));
    }
    fields
}

/// Self ticks by node and line number.
type LineTicks = BTreeMap<(StackId, u32), u32>;

fn line_ticks(samples: &Samples, line_numbers: Vec<u32>) -> LineTicks {
    let mut ticks = LineTicks::new();
    for tick in &samples.ticks {
        if let Some(line) = tick.line
            && samples.categories[samples.frame(tick.stack).function] == Category::Js
        {
            *ticks.entry((tick.stack, line_numbers[line])).or_insert(0) += 1;
        }
    }
    ticks
}

fn write_nodes(out: &mut impl Write, samples: &Samples, fields: &[String], lines: LineTicks) -> io::Result<()> {
    let hits = samples.self_weights();
    let weights = samples.total_weights();
    let (first_root, links) = samples.links(&weights);
    let siblings = |first| successors(first, |node: &StackId| links[*node].next_sibling).map(node_id);
    let root = r#"{"functionName":"(root)","scriptId":"0","url":"","lineNumber":-1,"columnNumber":-1}"#;
    write!(out, r#"{{"id":1,"callFrame":{root},"hitCount":0"#)?;
    write_list(out, "children", siblings(first_root))?;
    let mut lines = lines.into_iter().peekable();
    for node in (0..weights.len()).map(StackId::at).filter(|node| weights[*node] > 0) {
        let fields = &fields[samples.frame(node).function.index()];
        write!(out, "}},\n{{\"id\":{}{fields},\"hitCount\":{}", node_id(node), hits[node])?;
        write_list(out, "children", siblings(links[node].first_child))?;
        let mut positions = Vec::new();
        while let Some(((_, line), ticks)) = lines.next_if(|((owner, _), _)| *owner == node) {
            positions.push(format!(r#"{{"line":{line},"ticks":{ticks}}}"#));
        }
        if !positions.is_empty() {
            write!(out, r#","positionTicks":[{}]"#, positions.join(","))?;
        }
    }
    out.write_all(b"}")
}

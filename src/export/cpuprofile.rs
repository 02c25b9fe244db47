//! The `.cpuprofile` of Chrome DevTools and VS Code.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::json;

use crate::error::Result;
use crate::model::{Category, Id, StackId};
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
        (Category::Js, "(anonymous)") => String::new(),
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
    let (run, (logged, _)) = (scope.main_run(), scope.load_samples(scope.main_run())?);
    let (mut tree, mut frames) = (Forest::default(), Frames::default());
    let places = logged.graft(&mut tree, |frame| Some(frames.intern(Frame::without_code(frame.function))));
    let mut samples = Samples { nodes: tree.nodes, frames, ..logged };
    drop(logged.nodes);
    samples.ticks.iter_mut().for_each(|tick| tick.stack = places[tick.stack].unwrap_or(tick.stack));

    let mut scripts = foldhash::HashMap::default();
    let functions = scope.functions(run)?;
    let fields = functions.iter().map(|function| {
        let next = scripts.len() + 1;
        function_fields(function, function.script.as_ref().map_or(0, |script| *scripts.entry(script).or_insert(next)))
    });
    let fields: Vec<String> = fields.collect();
    let (numbers, mut lines) = (scope.line_numbers(run)?, BTreeMap::new());
    for tick in
        samples.ticks.iter().filter(|tick| samples.categories[samples.frame(tick.stack).function] == Category::Js)
    {
        if let Some(line) = tick.line {
            *lines.entry((tick.stack, numbers[line])).or_insert(0) += 1;
        }
    }

    let (hits, weights) = (samples.self_weights(), samples.total_weights());
    let (first_root, links) = samples.links(&weights);
    let children = |first| std::iter::successors(first, |node: &StackId| links[*node].next_sibling).map(node_id);
    let root = r#"{"functionName":"(root)","scriptId":"0","url":"","lineNumber":-1,"columnNumber":-1}"#;
    write!(out, r#"{{"nodes":[{{"id":1,"callFrame":{root},"hitCount":0"#)?;
    write_list(&mut out, "children", children(first_root))?;
    let mut lines = lines.into_iter().peekable();
    for node in (0..weights.len()).map(StackId::at).filter(|node| weights[*node] > 0) {
        write!(
            out,
            "}},\n{{\"id\":{}{},\"hitCount\":{}",
            node_id(node),
            fields[samples.frame(node).function],
            hits[node]
        )?;
        write_list(&mut out, "children", children(links[node].first_child))?;
        let own_lines = std::iter::from_fn(|| lines.next_if(|((owner, _), _)| *owner == node));
        let positions: Vec<_> =
            own_lines.map(|((_, line), ticks)| format!(r#"{{"line":{line},"ticks":{ticks}}}"#)).collect();
        if !positions.is_empty() {
            write!(out, r#","positionTicks":[{}]"#, positions.join(","))?;
        }
    }
    let tick_us = scope.label_and_tick_us(run)?.1.max(1) as usize;
    write!(out, r#"}}],"startTime":0,"endTime":{}"#, tick_us.saturating_mul(samples.ticks.len() + 1))?;
    write_list(&mut out, "samples", samples.ticks.iter().map(|tick| node_id(tick.stack)))?;
    write_list(&mut out, "timeDeltas", samples.ticks.iter().map(|_| tick_us))?;
    Ok(writeln!(out, "}}")?)
}

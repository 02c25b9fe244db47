//! speedscope's own format.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;

use crate::error::Result;
use crate::model::Id;
use crate::report::Scope;
use crate::samples::{Path, Samples};

#[derive(Serialize)]
struct Frame<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    col: Option<u32>,
}

/// Writes the main run's ticks in time order. Each weighs one tick's time, so gaps are left out.
pub fn speedscope(scope: &Scope<'_>, mut out: impl Write) -> Result<()> {
    let (samples, _) = scope.samples()?;
    let run = scope.run_info(scope.main_run())?;
    let functions = scope.functions(scope.main_run())?;
    let frames = functions.iter().map(|f| Frame { name: &f.name, file: f.script.as_deref(), line: f.line, col: f.col });
    let frames = json!(frames.collect::<Vec<_>>());
    let label = json!(run.label);
    write!(
        out,
        r#"{{"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":"v8prof","name":{label},"#
    )?;
    write!(
        out,
        r#""shared":{{"frames":{frames}}},"profiles":[{{"type":"sampled","name":{label},"unit":"microseconds","#
    )?;
    write!(out, r#""startValue":0,"endValue":{},"samples":["#, run.tick_us.saturating_mul(samples.ticks.len() as i64))?;
    write_stacks(&mut out, samples)?;
    Ok(writeln!(out, r#"],"weights":{}}}]}}"#, json!(vec![run.tick_us; samples.ticks.len()]))?)
}

/// Most of a stack is the previous tick's, so its text is kept too.
fn write_stacks(out: &mut impl Write, samples: &Samples) -> io::Result<()> {
    let mut path = Path::default();
    // A comma and a number for each frame, and where each number ends.
    let mut text = Vec::new();
    let mut ends = vec![0];
    for (index, tick) in samples.ticks.iter().enumerate() {
        let kept = path.move_to(&samples.nodes, tick.stack);
        ends.truncate(kept + 1);
        text.truncate(ends[kept]);
        for node in &path.nodes[kept..] {
            text.push(b',');
            text.extend_from_slice(itoa::Buffer::new().format(samples.frame(*node).function.index()).as_bytes());
            ends.push(text.len());
        }
        out.write_all(if index == 0 { b"[" } else { b",\n[" })?;
        out.write_all(&text[1..])?;
        out.write_all(b"]")?;
    }
    Ok(())
}

//! The JSON of `--preprocess`, which profview, speedscope and flamebearer read.

use std::io::Write;
use std::iter::successors;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{RealFrames, logged_name};
use crate::error::Result;
use crate::model::{Category, Id, Tier, VmState};
use crate::report::{FunctionInfo, Scope};

#[derive(Deserialize)]
struct Code {
    function_id: i64,
    tier: Tier,
    created_us: Option<i64>,
    deopt_us: Option<i64>,
    logged_kind: Option<String>,
    reason: Option<String>,
    position: Option<String>,
}

const CODE: &str = "
    SELECT c.function_id, c.tier, c.created_us, d.time_us AS deopt_us, d.logged_kind, d.reason,
           (SELECT group_concat('<' || s.path || ':' || p.line || ':' || p.col || '>', ' inlined at ' ORDER BY p.depth)
            FROM deopt_frames AS p JOIN scripts AS s ON s.id = p.script_id WHERE p.deopt_id = d.id) AS position
    FROM code_objects AS c
    LEFT JOIN deopts AS d ON d.id = (SELECT min(id) FROM deopts WHERE code_id = c.id AND kind <> 'tiering')
    WHERE c.run_id = ?1 ORDER BY c.id";

/// Writes the main run's code and ticks. Offsets into code are not stored, and are written as 0.
pub fn preprocess_json(scope: &Scope<'_>, mut out: impl Write) -> Result<()> {
    let run = RealFrames::of(scope)?;
    // Logged code keeps its place, and frames without code follow.
    let mut table = CodeTable::default();
    let first_id = run.functions.first().map_or(0, |function| function.id);
    for code in scope.query::<Code>(CODE, &[])? {
        if let Some(function) = run.functions.get(code.function_id.wrapping_sub(first_id) as usize) {
            table.add(function, Some(&code));
        }
    }
    let frames = run.distinct(|frame| (frame.function, frame.code));
    let mut frame_texts = Vec::new();
    for frame in &frames.examples {
        let function = &run.functions[frame.function];
        frame_texts.push(match frame.code {
            Some(code) => format!("{},0", code.index()),
            None if function.category == Category::Unknown => "-1,0".into(),
            None => format!("{},0", table.add(function, None)),
        });
    }

    write!(out, r#"{{"code":{},"functions":{},"ticks":["#, json!(table.entries), json!(table.functions))?;
    let tick_us = scope.run_info(scope.main_run())?.tick_us;
    for (index, tick) in run.samples.ticks.iter().enumerate() {
        let time = tick.time_us.unwrap_or(tick_us.saturating_mul(index as i64));
        let separator = if index > 0 { "," } else { "" };
        write!(out, "{separator}\n{{\"tm\":{time},\"vm\":{},\"s\":[", state_number(tick.state))?;
        for node in successors(Some(tick.stack), |node| run.samples.nodes[*node].parent) {
            out.write_all(if node == tick.stack { b"" } else { b"," })?;
            out.write_all(frame_texts[frames.numbers[run.samples.nodes[node].frame]].as_bytes())?;
        }
        out.write_all(b"]}")?;
    }
    Ok(writeln!(out, r#"],"scripts":[]}}"#)?)
}

#[derive(Serialize)]
struct JsFunction {
    name: String,
    /// Indexes of its entries.
    codes: Vec<usize>,
}

/// The lists `code` and `functions`.
#[derive(Default)]
struct CodeTable {
    entries: Vec<Json>,
    functions: Vec<JsFunction>,
    /// From `functions.id` to an index of `functions`.
    function_indexes: HashMap<i64, usize>,
}

impl CodeTable {
    /// Returns the index of the new entry.
    fn add(&mut self, function: &FunctionInfo, code: Option<&Code>) -> usize {
        let index = self.entries.len();
        let (code_type, kind) = type_and_kind(function.category, code.map(|code| code.tier));
        let name = match &function.library {
            Some(library) if function.category == Category::Library => library.clone(),
            _ => logged_name(function),
        };
        let created_us = code.and_then(|code| code.created_us).unwrap_or(0);
        let mut entry = json!({ "name": name, "type": code_type, "kind": kind, "tm": created_us });
        if code_type == "JS" {
            let next = self.functions.len();
            let function_index = *self.function_indexes.entry(function.id).or_insert(next);
            if function_index == next {
                self.functions.push(JsFunction { name, codes: Vec::new() });
            }
            self.functions[function_index].codes.push(index);
            entry["func"] = json!(function_index);
        }
        if let Some(Code { deopt_us: Some(time), logged_kind, reason, position, .. }) = code {
            entry["deopt"] = json!({
                "tm": time,
                "inliningId": -1,
                "scriptOffset": -1,
                "posText": position,
                "reason": reason,
                "bailoutType": logged_kind,
            });
        }
        self.entries.push(entry);
        index
    }
}

fn type_and_kind(category: Category, tier: Option<Tier>) -> (&'static str, &'static str) {
    match (category, tier) {
        (Category::Js | Category::Wasm, Some(Tier::Baseline)) => ("JS", "Sparkplug"),
        (Category::Js | Category::Wasm, Some(Tier::Maglev)) => ("JS", "Maglev"),
        (Category::Js | Category::Wasm, Some(tier)) if tier.is_optimized() => ("JS", "Opt"),
        (Category::Js | Category::Wasm, _) => ("JS", "Unopt"),
        (Category::RegExp, _) => ("CODE", "RegExp"),
        (Category::Builtin, Some(Tier::Handler)) => ("CODE", "BytecodeHandler"),
        (Category::Builtin, Some(Tier::Stub)) => ("CODE", "Stub"),
        (Category::Builtin, _) => ("CODE", "Builtin"),
        (Category::Library, _) => ("SHARED_LIB", ""),
        _ => ("CPP", ""),
    }
}

/// Readers assume one numbering, whichever V8 wrote the log.
fn state_number(state: VmState) -> u8 {
    match state {
        VmState::Js => 0,
        VmState::Gc => 1,
        VmState::Parser => 2,
        VmState::BytecodeCompiler => 3,
        VmState::Compiler => 4,
        VmState::Other | VmState::Unknown => 5,
        VmState::External => 6,
        VmState::AtomicsWait => 7,
        VmState::Idle => 8,
        VmState::Logging => 9,
        VmState::IdleExternal => 10,
    }
}

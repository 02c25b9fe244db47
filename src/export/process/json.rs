//! The JSON of `--preprocess`, which profview, speedscope and flamebearer read.

use std::collections::BTreeMap;
use std::io::Write;

use serde::Deserialize;
use serde_json::json;

use super::{RealFrames, logged_name};
use crate::error::Result;
use crate::model::{Category, Id, Tier, VmState};
use crate::report::Scope;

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
    let first_id = run.functions.first().map_or(0, |function| function.id);
    let (mut entries, mut functions) = (Vec::new(), BTreeMap::new());
    let mut add = |function: usize, code: Option<&Code>| {
        let (Some(info), tier) = (run.functions.get(function), code.map(|code| code.tier)) else { return };
        let (kind_of_entry, kind) = match (info.category, tier) {
            (Category::Js | Category::Wasm, Some(Tier::Baseline)) => ("JS", "Sparkplug"),
            (Category::Js | Category::Wasm, Some(Tier::Maglev)) => ("JS", "Maglev"),
            (Category::Js | Category::Wasm, tier) => {
                ("JS", if tier.is_some_and(Tier::is_optimized) { "Opt" } else { "Unopt" })
            }
            (Category::RegExp, _) => ("CODE", "RegExp"),
            (Category::Builtin, Some(Tier::Handler)) => ("CODE", "BytecodeHandler"),
            (Category::Builtin, Some(Tier::Stub)) => ("CODE", "Stub"),
            (Category::Builtin, _) => ("CODE", "Builtin"),
            (Category::Library, _) => ("SHARED_LIB", ""),
            _ => ("CPP", ""),
        };
        let name =
            info.library.clone().filter(|_| info.category == Category::Library).unwrap_or_else(|| logged_name(info));
        let mut entry = json!({ "name": name, "type": kind_of_entry, "kind": kind, "tm": code.and_then(|code| code.created_us).unwrap_or(0) });
        if kind_of_entry == "JS" {
            let next = functions.len();
            let (number, _, codes) = functions.entry(function).or_insert((next, name, Vec::new()));
            codes.push(entries.len());
            entry["func"] = json!(number);
        }
        if let Some(Code { deopt_us: Some(time), logged_kind, reason, position, .. }) = code {
            entry["deopt"] = json!({ "tm": time, "inliningId": -1, "scriptOffset": -1, "posText": position, "reason": reason, "bailoutType": logged_kind });
        }
        entries.push(entry);
    };
    // Logged code keeps its place, and frames without code follow.
    let logged: Vec<Code> = scope.query(CODE, &[])?;
    logged.iter().for_each(|code| add(code.function_id.wrapping_sub(first_id) as usize, Some(code)));
    let (numbers, examples) = run.distinct(|frame| (frame.function, frame.code));
    let mut next = logged.len();
    let texts = examples.iter().map(|frame| match frame.code {
        Some(code) => format!("{},0", code.index()),
        None if run.functions[frame.function].category == Category::Unknown => "-1,0".into(),
        None => {
            add(frame.function.index(), None);
            next += 1;
            format!("{},0", next - 1)
        }
    });
    let texts: Vec<String> = texts.collect();

    let mut functions: Vec<_> = functions.into_values().collect();
    functions.sort_unstable();
    let functions: Vec<_> = functions.iter().map(|(_, name, codes)| json!({ "name": name, "codes": codes })).collect();
    write!(out, r#"{{"code":{},"functions":{},"ticks":["#, json!(entries), json!(functions))?;
    let tick_us = scope.label_and_tick_us(scope.main_run())?.1;
    for (index, tick) in run.samples.ticks.iter().enumerate() {
        // Our states are declared in today's V8's order.
        let state = if tick.state == VmState::Unknown { VmState::Other } else { tick.state } as u8;
        let time = tick.time_us.unwrap_or(tick_us.saturating_mul(index as i64));
        write!(out, "{}\n{{\"tm\":{time},\"vm\":{state},\"s\":[", if index > 0 { "," } else { "" })?;
        for node in std::iter::successors(Some(tick.stack), |node| run.samples.nodes[*node].parent) {
            out.write_all(if node == tick.stack { b"" } else { b"," })?;
            out.write_all(texts[numbers[run.samples.nodes[node].frame]].as_bytes())?;
        }
        out.write_all(b"]}")?;
    }
    Ok(writeln!(out, r#"],"scripts":[]}}"#)?)
}

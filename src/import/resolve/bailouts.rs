//! Finds the function that a `code-disable-optimization` record means. The record has only a name.

use foldhash::HashMap;

use super::Names;
use crate::import::replay::LoggedBailout;
use crate::import::rows::{Bailout, Code, Form, Function};
use crate::model::{Category, CodeId, FunctionId, Id, NoteKind};
use crate::v8log::FunctionName;

/// V8 refuses to optimize more bytecode than about twice this.
const TOO_BIG_BYTES: u64 = 30_000;

pub(super) fn resolve(logged: Vec<LoggedBailout>, names: &mut Names) -> Vec<Bailout> {
    let mut by_name = HashMap::<String, (Vec<usize>, Vec<CodeId>)>::default();
    let mut bailouts = Vec::new();
    for record in &logged {
        let name = Function::new(Category::Js, &FunctionName::decode(&record.name, names.dialect)).name;
        by_name.entry(name.clone()).or_default().0.push(bailouts.len());
        bailouts.push(Bailout {
            name,
            reason: record.reason.clone(),
            function: None,
            time_us: record.time_us,
            segment: record.segment,
        });
    }
    for (index, code) in names.code.rows.iter().enumerate().filter(|_| !logged.is_empty()) {
        let function = &names.functions.rows[code.function];
        if let Some(entry) = by_name.get_mut(&function.logged_name).filter(|_| function.category == Category::Js) {
            entry.1.push(CodeId::at(index));
        }
    }

    for (records, code) in by_name.values() {
        // Code made after the record has an empty marker, which settles it.
        for id in code.iter().filter(|id| names.code.details[**id].unmarked) {
            let function = &mut names.functions.rows[names.code.rows[*id].function];
            let earlier = &records[..records.partition_point(|record| logged[*record].code_count <= id.index())];
            if let Some(record) = earlier.last().filter(|record| bailouts[**record].function.is_none()) {
                function.bailout_reason.get_or_insert_with(|| bailouts[*record].reason.clone());
                bailouts[*record].function = Some(names.code.rows[*id].function);
            }
        }
    }
    for (bailout, record) in bailouts.iter_mut().zip(&logged).filter(|(bailout, _)| bailout.function.is_none()) {
        let code = &by_name[&bailout.name].1;
        bailout.function = match code.is_empty() {
            true => Some(names.functions.named(Category::Js, &bailout.name)),
            false => only_candidate(record, code, names),
        };
        match bailout.function {
            Some(function) => {
                names.functions.rows[function].bailout_reason.get_or_insert_with(|| bailout.reason.clone());
            }
            None => names.notes.detail(NoteKind::AmbiguousBailout, &bailout.name),
        }
    }
    let mut seen = foldhash::HashSet::default();
    bailouts.retain(|bailout| bailout.function.is_none_or(|function| seen.insert(function)));
    bailouts
}

/// The one namesake that was compiled before the record and that nothing rules out.
fn only_candidate(record: &LoggedBailout, code: &[CodeId], names: &Names) -> Option<FunctionId> {
    let (before, after) = code.split_at(code.partition_point(|id| id.index() < record.code_count));
    let rows = &names.code.rows;
    let goes_on = |id: &&CodeId| {
        rows[**id].attempt.is_some() || (rows[**id].form == Form::Bytecode && !names.code.details[**id].unmarked)
    };
    let ruled_out: foldhash::HashSet<_> = after.iter().filter(goes_on).map(|id| rows[*id].function).collect();
    let mut candidates: Vec<_> =
        before.iter().map(|id| &rows[*id]).filter(|code| !ruled_out.contains(&code.function)).collect();

    let is_too_big = |code: &&Code| code.form == Form::Bytecode && code.size > TOO_BIG_BYTES;
    if record.reason.contains("too big") && candidates.iter().any(is_too_big) {
        candidates.retain(is_too_big);
    }
    let function = candidates.first()?.function;
    candidates.iter().all(|code| code.function == function).then_some(function)
}

//! Rebuilds the inlined stack of each deopt, and decides which records cost a code object.

use foldhash::HashMap;

use super::Names;
use crate::import::replay::LoggedDeopt;
use crate::import::rows::{Deopt, Function, Place};
use crate::model::{ANONYMOUS, DeoptKind, EVAL, FunctionId, Id, Position, ScriptId};
use crate::v8log::deopt_locations;

pub(super) fn resolve(logged: Vec<LoggedDeopt>, names: &mut Names) -> Vec<Deopt> {
    let mut starts = FunctionStarts::default();
    let mut ended = HashMap::default();
    let resolve = |deopt: LoggedDeopt| {
        let by_collector = deopt.reason.as_ref().is_some_and(|reason| reason.contains("weak objects"));
        let is_first = deopt.kind != DeoptKind::Tiering && {
            let earlier = ended.insert((deopt.code, deopt.address.filter(|_| deopt.code.is_none())), deopt.kind);
            // Without code records, only the lazy deopt after an invalidation is known to be a repeat.
            let follows_invalidation = earlier == Some(DeoptKind::Invalidated) && deopt.kind == DeoptKind::Lazy;
            earlier.is_none() || (deopt.code.is_none() && !follows_invalidation)
        };
        Deopt {
            frames: frames(&deopt, names, &mut starts),
            code: deopt.code,
            time_us: deopt.time_us,
            segment: deopt.segment,
            kind: deopt.kind,
            logged_kind: deopt.logged_kind,
            reason: deopt.reason,
            by_collector,
            loses_code: is_first && !by_collector,
        }
    };
    logged.into_iter().map(resolve).collect()
}

fn frames(
    deopt: &LoggedDeopt,
    names: &mut Names,
    starts: &mut FunctionStarts,
) -> Vec<(Option<FunctionId>, Option<Place>)> {
    let locations = deopt_locations(&deopt.location);
    let is_located = locations.iter().any(|location| location.1.is_some());
    let chain = deopt.code.and_then(|code| match deopt.inlining {
        Some(_) => names.frames(code, |table| table.chain(deopt.inlining, deopt.script_offset)),
        None => Some(vec![(Some(names.code.details[code].function), deopt.script_offset)]),
    });
    let chain = chain.filter(|chain| !is_located || chain.len() == locations.len()).unwrap_or_default();
    let owner = deopt.code.map(|code| names.code.rows[code].function);
    let depth = chain.len().max(locations.len()).max(1);

    let frame = |index: usize| {
        let (logged, offset) = chain.get(index).copied().unwrap_or_default();
        let function = logged.map(|id| names.merged[id]).or(owner.filter(|_| index + 1 == depth));
        let Some((url, position)) = locations.get(index).and_then(|(url, position)| Some((url, (*position)?))) else {
            return (function, logged.zip(offset).and_then(|(function, offset)| names.place(function, offset)));
        };
        let script = function.and_then(|function| names.functions.rows[function].logged_script);
        let url = if matches!(*url, "" | "unknown") { EVAL } else { url };
        let script = script.unwrap_or_else(|| names.scripts.named(url, &mut names.notes));
        let function =
            function.or_else(|| starts.holder(&names.functions.rows, script, position).filter(|_| url != EVAL));
        (function, Some(names.scripts.place(script, Some(position))))
    };
    (0..depth).map(frame).collect()
}

/// By script: where its functions start, in order. For logs without source positions.
#[derive(Default)]
struct FunctionStarts(Option<HashMap<ScriptId, Vec<(Position, FunctionId)>>>);

impl FunctionStarts {
    /// The function that a position lies in, where starts alone prove it.
    ///
    /// The last function to start before the position holds it, unless that one is nested and has
    /// ended already. Its column shows that it is not: it is declared at the margin, or as far in
    /// as every function before it.
    fn holder(&mut self, functions: &[Function], script: ScriptId, position: Position) -> Option<FunctionId> {
        let starts = self.0.get_or_insert_with(|| Self::index(functions)).get(&script)?;
        let (&(start, nearest), earlier) =
            starts[..starts.partition_point(|start| start.0 <= position)].split_last()?;
        let lead = |(start, id): &(Position, FunctionId)| {
            (start.col? as usize).checked_sub(functions[id.index()].logged_name.len() + 1)
        };
        let own_lead = lead(&(start, nearest));
        let shares_line = earlier.last().is_some_and(|other| other.0.line == start.line);
        let is_outermost = own_lead == Some("function ".len()) || earlier.iter().all(|other| lead(other) == own_lead);
        (earlier.is_empty() || (is_outermost && !shares_line && own_lead.is_some())).then_some(nearest)
    }

    fn index(functions: &[Function]) -> HashMap<ScriptId, Vec<(Position, FunctionId)>> {
        let mut starts = HashMap::<_, Vec<_>>::default();
        for (index, function) in functions.iter().enumerate() {
            let Some((script, start)) = function.logged_script.zip(function.logged_position()) else { continue };
            // Top-level code, at 1:1 or in Node 8's wrapper at 1:11, is never inlined.
            if !(function.logged_name == ANONYMOUS && start.line == 1 && matches!(start.col, Some(1 | 11))) {
                starts.entry(script).or_default().push((start, FunctionId::at(index)));
            }
        }
        starts.values_mut().for_each(|starts| starts.sort_unstable());
        starts
    }
}

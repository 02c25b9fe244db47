//! Gathers all that is known of one function.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::rows::{CodeTicks, DeoptFrame, DeoptSite, FunctionOpts, FunctionTicks, OptAttempt, Report};
use super::{Scope, SourceLine, deopt_advice};
use crate::error::{Error, Result};
use crate::value::Value;

const MAX_RELATED: usize = 6;

/// A function's row, also if it has no ticks.
const FUNCTIONS: &str = "
    SELECT f.run_id, f.id AS function_id, f.name, f.script, f.line, f.col, f.category, f.bailout_reason,
           coalesce(t.self_ticks, 0) AS self_ticks, coalesce(t.own_ticks, 0) AS own_ticks,
           coalesce(t.total_ticks, 0) AS total_ticks, coalesce(t.self_pct, 0) AS self_pct,
           coalesce(t.own_pct, 0) AS own_pct, coalesce(t.total_pct, 0) AS total_pct
    FROM _functions AS f LEFT JOIN function_ticks AS t ON t.run_id = ?1 AND t.function_id = f.id
    WHERE f.run_id = ?1";

/// All that a run says of one function.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The function and its ticks.
    pub function: FunctionTicks,
    /// Its ticks by tier, counted as `code_ticks` does.
    pub tiers: Vec<CodeTicks>,
    /// Its heaviest callers.
    pub callers: Vec<Related>,
    /// Its heaviest callees.
    pub callees: Vec<Related>,
    /// The builtins and native code that most of its own ticks were in.
    pub spent_in: Vec<Related>,
    /// Its source, or the parts of it with ticks, deopts or megamorphic sites.
    pub source: Vec<SourceLine>,
    /// Each time that it was optimized.
    pub attempts: Vec<Attempt>,
    /// Whether it lost three or more code objects at one site for one reason.
    pub deopt_loop: bool,
    /// The deopt reasons above, each with what it means.
    pub advice: BTreeMap<String, &'static str>,
}

/// Another function, and the ticks that it shares with the explained one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Related {
    /// Joins to `functions.id`.
    pub function_id: i64,
    /// Its name.
    pub name: String,
    /// Its script.
    pub script: Option<String>,
    /// Its line.
    pub line: Option<u32>,
    /// Its column.
    pub col: Option<u32>,
    /// The shared ticks.
    pub ticks: u64,
}

/// One optimization of the explained function.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Attempt {
    /// Its row.
    #[serde(flatten)]
    pub row: OptAttempt,
    /// The frames of the deopt that ended it, innermost first.
    pub frames: Vec<DeoptFrame>,
}

impl Scope<'_> {
    /// The main run's functions that `text` may mean, the hottest first. It can be an id, a name,
    /// `file:line`, `file:line:col` or, failing those, a part of a name.
    pub fn find_functions(&self, text: &str) -> Result<Vec<FunctionTicks>> {
        let find = |condition: &str, parameters: &[Value<'_>]| -> Result<Vec<FunctionTicks>> {
            self.query(
                &format!("{FUNCTIONS} AND {condition} ORDER BY own_ticks DESC, total_ticks DESC, f.id"),
                parameters,
            )
        };
        let mut found = find("(f.id = ?2 OR f.name = ?3)", &[text.parse::<i64>().ok().into(), text.into()])?;
        let strip_number = |text: &'_ str| {
            text.rsplit_once(':').and_then(|(rest, last)| Some((rest.to_owned(), last.parse::<u32>().ok()?)))
        };
        if let Some((rest, last)) = strip_number(text).filter(|_| found.is_empty()) {
            let (file, line, col) =
                strip_number(&rest).map_or((rest, last, None), |(file, line)| (file, line, Some(last)));
            let file = file.replace('\\', "/");
            let file = file.trim_start_matches("./").trim_start_matches('…').trim_start_matches('/');
            let parameters = [file.into(), line.into(), col.into()];
            let in_file = r"substr('/' || replace(f.script, '\', '/'), -length(?2) - 1) = '/' || ?2";
            found = find(&format!("{in_file} AND f.line = ?3 AND (?4 IS NULL OR f.col = ?4)"), &parameters)?;
            if found.is_empty() {
                // Of the functions around a line, the one that starts last is the innermost.
                let around =
                    format!("{in_file} AND ?3 BETWEEN f.line AND (SELECT end_line FROM functions WHERE id = f.id)");
                found = find(&around, &parameters[..2])?;
                found.sort_by_key(|function| std::cmp::Reverse((function.line, function.col)));
                let mut scripts = foldhash::HashSet::default();
                found.retain(|function| scripts.insert(function.script.clone()));
            }
        }
        if found.is_empty() {
            found = find("_contains(f.name, ?2)", &[text.into()])?;
        }
        Ok(found)
    }

    /// Explains a function of the main run, given its `functions.id`.
    pub fn explain(&self, function_id: i64) -> Result<Explanation> {
        self.selection.refuse_row_filter()?;
        let id = [Value::from(function_id)];
        let Some(function) = self.query::<FunctionTicks>(&format!("{FUNCTIONS} AND f.id = ?2"), &id)?.pop() else {
            return Err(Error::NotFound(format!("run {} has no function {function_id}", self.main_run())));
        };
        let related = |view: &str, this: &str, other: &str| -> Result<Vec<Related>> {
            let sql = format!(
                "SELECT f.id AS function_id, f.name, f.script, f.line, f.col, e.ticks
                 FROM {view} AS e JOIN _functions AS f ON f.id = e.{other}
                 WHERE e.run_id = ?1 AND e.{this} = ?2 ORDER BY e.ticks DESC, f.id LIMIT {MAX_RELATED}"
            );
            self.query(&sql, &id)
        };
        let mut attempts = Vec::new();
        for row in self.rows_of::<OptAttempt>(function_id, "ORDER BY attempt")? {
            let frames = self.query(
                "SELECT * FROM deopt_stacks WHERE run_id = ?1 AND deopt_id = ?2 ORDER BY depth",
                &[row.deopt_id.into()],
            )?;
            attempts.push(Attempt { row, frames });
        }
        let deopts: Vec<DeoptSite> = self.rows_of(function_id, "ORDER BY first_ms")?;
        let reasons =
            attempts.iter().map(|attempt| &attempt.row.deopt_reason).chain(deopts.iter().map(|site| &site.reason));
        let advice = reasons.flatten().filter_map(|reason| Some((reason.clone(), deopt_advice(reason)?))).collect();
        Ok(Explanation {
            tiers: self.rows_of(function_id, "ORDER BY own_ticks DESC, tier")?,
            callers: related("call_edges", "callee_id", "caller_id")?,
            callees: related("call_edges", "caller_id", "callee_id")?,
            spent_in: related("spent_in", "function_id", "spent_in_id")?,
            source: self.annotated_source(&function, &deopts)?,
            deopt_loop: !self.rows_of::<FunctionOpts>(function_id, "AND deopt_loop")?.is_empty(),
            function,
            attempts,
            advice,
        })
    }

    pub(super) fn rows_of<T: Report>(&self, function_id: i64, rest: &str) -> Result<Vec<T>> {
        self.query(
            &format!("SELECT * FROM {} WHERE run_id = ?1 AND function_id = ?2 {rest}", T::VIEW),
            &[function_id.into()],
        )
    }
}

//! Where the time went: by VM state, package and function.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::report::Scope;

pub(super) const VM_STATES: &str =
    "SELECT vm_state AS name, ticks FROM vm_state_ticks WHERE run_id = ?1 ORDER BY 2 DESC, 1";
pub(super) const PACKAGES: &str =
    "SELECT package AS name, own_ticks AS ticks FROM package_ticks WHERE run_id = ?1 ORDER BY 2 DESC, 1";
pub(super) const WAITING: &str = "
    SELECT name, self_ticks AS ticks FROM function_ticks
    WHERE run_id = ?1 AND self_ticks > own_ticks AND category = 'wait' ORDER BY 2 DESC, 1";

const FUNCTIONS: &str = "
    SELECT t.function_id, f.name, f.script, f.line, f.col, f.bailout_reason,
           t.charged_ticks AS own_ticks, min(t.self_ticks, t.charged_ticks) AS self_ticks
    FROM _function_totals AS t JOIN _functions AS f ON f.id = t.function_id
    WHERE t.run_id = ?1 AND t.charged_ticks > 0 AND f.category <> 'wait'
    ORDER BY t.charged_ticks DESC, t.function_id LIMIT ?2";
const SPENT_IN: &str = "
    SELECT spent_in AS name, ticks FROM spent_in
    WHERE run_id = ?1 AND function_id = ?2 AND ticks * 10 >= ?3 ORDER BY ticks DESC, spent_in_id LIMIT 3";
/// Node's own functions are left out, since all that a module does runs under its `require`.
pub(super) const PACKAGE_CALLS: &str = "
    SELECT f.id AS function_id, f.name, f.script, f.line, f.col, callee.name AS callee, callee.package, e.ticks
    FROM _edge_totals AS e
    CROSS JOIN _functions AS f ON f.id = e.caller_id
    CROSS JOIN _functions AS callee ON callee.id = e.callee_id
    WHERE e.run_id = ?1 AND e.ticks * 20 >= ?2 AND f.package = '(app)' AND callee.package NOT LIKE '(%'
    ORDER BY e.ticks DESC, e.caller_id, e.callee_id LIMIT 3";

/// Something, and its ticks.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Share {
    /// What it is.
    pub name: String,
    /// Its ticks.
    pub ticks: u64,
}

/// A function that takes much of the time.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HotFunction {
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
    /// Why V8 will not optimize it.
    pub bailout_reason: Option<String>,
    /// Its own ticks or, if it is no JavaScript, its ticks that no JavaScript owns.
    pub own_ticks: u64,
    /// Those of them that were in the function itself.
    pub self_ticks: u64,
    /// The builtins and native functions that each have a tenth or more of them.
    #[serde(default)]
    pub spent_in: Vec<Share>,
}

/// A call from the app into a package. Own time shows only the package's functions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PackageCall {
    /// The caller; joins to `functions.id`.
    pub function_id: i64,
    /// Its name.
    pub name: String,
    /// Its script.
    pub script: Option<String>,
    /// Its line.
    pub line: Option<u32>,
    /// Its column.
    pub col: Option<u32>,
    /// The name of the function that it calls.
    pub callee: String,
    /// The callee's package.
    pub package: String,
    /// Ticks with this call on the stack, those of callbacks included.
    pub ticks: u64,
}

impl Scope<'_> {
    pub(super) fn hot_functions(&self, limit: usize) -> Result<Vec<HotFunction>> {
        let mut functions: Vec<HotFunction> = self.query(FUNCTIONS, &[limit.min(i64::MAX as usize).into()])?;
        for function in &mut functions {
            function.spent_in = self.query(SPENT_IN, &[function.function_id.into(), function.own_ticks.into()])?;
        }
        Ok(functions)
    }
}

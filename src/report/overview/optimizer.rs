//! What the optimizer did, and the worst cases of each kind of trouble.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::report::Scope;

const COUNTS: &str = "
    SELECT functions, optimized_functions, optimizations, eager_deopts, soft_deopts, lazy_deopts, invalidations, lost_code
    FROM opt_summary WHERE run_id = ?1";

const TROUBLES: [&str; 5] = [
    "SELECT 'deopt_loop' AS kind, function_id, name, 'lost ' || lost_code || ' versions' AS detail, script, line, col
     FROM function_opts WHERE run_id = ?1 AND deopt_loop
     ORDER BY unoptimized_ticks DESC, lost_code DESC, function_id LIMIT 2",
    "SELECT 'most_deopts' AS kind, function_id, name, deopts || '× ' || coalesce(reason, kind) AS detail, script, line, col
     FROM deopt_sites WHERE run_id = ?1 AND lost_code > 0 AND coalesce(reason, line) IS NOT NULL
     ORDER BY lost_code DESC, first_ms LIMIT 1",
    "SELECT 'bailout' AS kind, function_id, name, reason AS detail, script, line, col
     FROM bailouts WHERE run_id = ?1 ORDER BY own_ticks DESC LIMIT 2",
    "SELECT 'never_optimized' AS kind, function_id, name, '' AS detail, script, line, col
     FROM never_optimized WHERE run_id = ?1 AND bailout_reason IS NULL AND self_ticks >= 20
     ORDER BY self_ticks DESC LIMIT 2",
    "SELECT 'megamorphic' AS kind, function_id, name, property || iif(maps > 1, ' (' || maps || ' shapes)', '') AS detail, script, line, col
     FROM ic_sites WHERE run_id = ?1 AND worst_state = 'megamorphic' AND script NOT LIKE 'node:%'
     ORDER BY own_ticks DESC, maps DESC LIMIT 2",
];

/// The main columns of `opt_summary`, and what went worst.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the view documents them")]
pub struct Optimizer {
    pub functions: Option<u64>,
    pub optimized_functions: Option<u64>,
    pub optimizations: Option<u64>,
    pub eager_deopts: Option<u64>,
    pub soft_deopts: Option<u64>,
    pub lazy_deopts: Option<u64>,
    pub invalidations: Option<u64>,
    pub lost_code: Option<u64>,
    /// At most two of each kind, the worst first.
    #[serde(default)]
    pub troubles: Vec<Trouble>,
}

/// Something that keeps a function from running at full speed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trouble {
    /// What it is.
    pub kind: TroubleKind,
    /// Joins to `functions.id`, if the function is known.
    pub function_id: Option<i64>,
    /// The function's name.
    pub name: Option<String>,
    /// The reason, the property or the count, in a few words.
    pub detail: String,
    /// The script of the site or, without one, of the function.
    pub script: Option<String>,
    /// Its line.
    pub line: Option<u32>,
    /// Its column.
    pub col: Option<u32>,
}

/// The kinds of [`Trouble`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TroubleKind {
    /// It lost three or more optimized versions at one site for one reason.
    DeoptLoop,
    /// The site where the most optimized code was lost.
    MostDeopts,
    /// V8 will not optimize it.
    Bailout,
    /// It is hot, yet never reached an optimizing tier.
    NeverOptimized,
    /// A property access in it has seen too many shapes.
    Megamorphic,
}

impl Scope<'_> {
    pub(super) fn optimizer(&self) -> Result<Option<Optimizer>> {
        let Some(mut optimizer) = self.query::<Optimizer>(COUNTS, &[])?.pop() else { return Ok(None) };
        for sql in TROUBLES {
            optimizer.troubles.extend(self.query::<Trouble>(sql, &[])?);
        }
        Ok(Some(optimizer))
    }
}

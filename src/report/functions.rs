//! The names behind the function ids of a run's samples.

use serde::Deserialize;

use super::Scope;
use crate::error::Result;
use crate::model::{Category, RunId};

#[derive(Clone, Deserialize)]
pub(crate) struct FunctionInfo {
    pub id: i64,
    pub name: String,
    pub script: Option<String>,
    pub line: Option<u32>,
    pub col: Option<u32>,
    pub category: Category,
}

impl Scope<'_> {
    /// Indexed by the samples' function ids.
    pub(crate) fn functions(&self, run: RunId) -> Result<Vec<FunctionInfo>> {
        self.store.rows("SELECT * FROM _functions WHERE run_id = ? ORDER BY id", &[&run.0])
    }
}

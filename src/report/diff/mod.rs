//! Compares two sets of runs.

mod judge;
mod matching;
mod noise;
mod scripts;
mod side;

use serde::Serialize;

use super::Selection;
use crate::error::Result;
use crate::model::RunId;
use crate::store::Store;
use judge::Judge;
use side::Side;

/// With fewer ticks than this on a side, nothing is called significant.
pub const MIN_TICKS: u64 = 100;
/// A function needs this share of a side's time, in percent, to fail a comparison.
const MEANINGFUL_PCT: f64 = 5.0;

/// What changed between two sets of runs. Times are means over the recordings of a side.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The runs before.
    pub base: SideSummary,
    /// The runs after.
    pub new: SideSummary,
    /// All time, waiting aside.
    pub total: Change,
    /// Time spent waiting.
    pub waiting: Change,
    /// By the size of the change in own time.
    pub functions: Vec<FunctionChange>,
    /// By VM state.
    pub vm_states: Vec<(String, Change)>,
    /// By package.
    pub packages: Vec<(String, Change)>,
    /// By segment label; empty without marks.
    pub segments: Vec<(String, Change)>,
    /// Deopts, by function and reason, that are in every new recording and no base one.
    pub new_deopts: Vec<NewDeopt>,
    /// Likewise, functions in a deopt loop.
    pub new_loops: Vec<FunctionPlace>,
}

/// What one side of a comparison consists of.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SideSummary {
    /// Its runs.
    pub runs: Vec<RunId>,
    /// The other isolates of their executions, such as workers, which were not selected.
    pub left_out: Vec<RunId>,
    /// How many executions they are; the isolates of one add up.
    pub recordings: usize,
    /// Ticks in all of them, waiting aside.
    pub ticks: u64,
    /// Whether all of them recorded deopts. If not, none are compared.
    pub deopts_logged: bool,
}

/// A time before and after.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Before.
    pub base_ms: f64,
    /// After.
    pub new_ms: f64,
    /// The chance of such a difference if nothing had changed; `None` if it is too small to test.
    pub p_value: Option<f64>,
    /// With 95% confidence, the true change is no more than this below the one seen.
    #[serde(skip)]
    margin_ms: Option<f64>,
    /// Whether it stands out from the noise, allowing for all that was tested with it.
    pub significant: bool,
}

impl Change {
    /// After less before.
    pub fn ms(&self) -> f64 {
        self.new_ms - self.base_ms
    }

    /// The same as a percentage of before, if there was any.
    pub fn pct(&self) -> Option<f64> {
        (self.base_ms > 0.0).then(|| 100.0 * self.ms() / self.base_ms)
    }

    /// Whether it is significantly slower, and by more than `pct` percent even after its margin.
    pub fn exceeds(&self, pct: f64) -> bool {
        self.significant && self.margin_ms.is_some_and(|margin| self.ms() - margin > self.base_ms * pct / 100.0)
    }
}

/// On which sides a function exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Presence {
    /// On both.
    Both,
    /// Only after.
    New,
    /// Only before.
    Vanished,
}

impl Presence {
    /// `both`, `new` or `vanished`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Both => "both",
            Self::New => "new",
            Self::Vanished => "vanished",
        }
    }
}

/// A function's time before and after. For code that is not JavaScript, own time is its self time
/// with no JavaScript on the stack.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FunctionChange {
    /// The function, where it is now or, if it vanished, where it was.
    pub function: FunctionPlace,
    /// On which sides it exists.
    pub presence: Presence,
    /// Its own time.
    pub own: Change,
    /// Its total time, which is not tested.
    pub total: Change,
}

/// A function's name, with its start or another place in it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FunctionPlace {
    /// The function's name.
    pub name: String,
    /// The script.
    pub script: Option<String>,
    /// The line.
    pub line: Option<u32>,
    /// The column.
    pub col: Option<u32>,
}

/// A function's deopts for a reason that it did not have before.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NewDeopt {
    /// Where one of them happened.
    pub place: FunctionPlace,
    /// V8's reason.
    pub reason: String,
}

impl Comparison {
    /// Whether both sides have enough ticks for anything to be significant.
    pub fn can_judge(&self) -> bool {
        self.base.ticks.min(self.new.ticks) >= MIN_TICKS
    }

    /// The functions with at least 5% of the time that are significantly slower by more than `pct` percent.
    /// A new one counts only if it adds that much to the total: it may just have been renamed.
    pub fn regressions(&self, pct: f64) -> impl Iterator<Item = &FunctionChange> {
        self.functions.iter().filter(move |row| {
            let is_meaningful = row.own.new_ms * 100.0 >= MEANINGFUL_PCT * self.total.new_ms;
            is_meaningful && row.own.exceeds(pct) && (row.presence == Presence::Both || self.total.exceeds(pct))
        })
    }
}

impl Store {
    /// Compares two selections. A label stands for all runs that carry it.
    pub fn compare(&mut self, base: &Selection, new: &Selection) -> Result<Comparison> {
        let base = Side::of(&self.select(base)?)?;
        let new = Side::of(&self.select(new)?)?;
        Ok(Judge::new(&base, &new).compare())
    }
}

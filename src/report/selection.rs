//! Which runs, and which part of them, a report is about.

use std::str::FromStr;

use crate::error::{Error, Result};
use crate::model::{RunId, VmState};
use crate::store::Store;

/// How many labels an error lists.
const MAX_LISTED: usize = 20;

/// Which runs to report on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RunChoice {
    /// The newest run; of several imported together, the one with the most ticks.
    #[default]
    Newest,
    /// Every run.
    All,
    /// One run.
    Id(RunId),
    /// Every run with this label.
    Label(String),
    /// The run with this id, or every run with this label. It is an error if the two differ.
    Named(String),
}

/// Reads `all`, `id:N`, `label:TEXT`, and anything else as [`RunChoice::Named`].
impl FromStr for RunChoice {
    type Err = std::convert::Infallible;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(match text.split_once(':') {
            Some(("id", id)) if let Ok(id) = id.parse() => Self::Id(RunId(id)),
            Some(("label", label)) => Self::Label(label.into()),
            _ if text == "all" => Self::All,
            _ => Self::Named(text.into()),
        })
    }
}

/// What a report is about. Start from `Selection::default()`, the whole newest run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Selection {
    /// The runs.
    pub run: RunChoice,
    /// Only the segments and spans with this label.
    pub segment: Option<String>,
    /// Only from this many milliseconds after the start of the log.
    pub from_ms: Option<f64>,
    /// Only up to, but without, this time.
    pub to_ms: Option<f64>,
    /// Only ticks in this VM state.
    pub state: Option<VmState>,
    /// Only ticks whose stack has a function with this text in its name, whatever the case.
    pub focus: Option<String>,
    /// Only the rows of functions with this text in their name. It changes no count, and applies
    /// only to views; for anything else, use `focus`.
    pub function: Option<String>,
}

impl From<RunId> for Selection {
    fn from(run: RunId) -> Self {
        Self { run: RunChoice::Id(run), ..Self::default() }
    }
}

impl Selection {
    pub(super) fn has_time(&self) -> bool {
        self.from_ms.is_some() || self.to_ms.is_some()
    }

    /// Whether events are narrowed down, as well as ticks.
    pub(super) fn is_window(&self) -> bool {
        self.has_time() || self.segment.is_some()
    }

    /// Whether anything less than whole runs is counted.
    pub fn is_partial(&self) -> bool {
        self.is_window() || self.state.is_some() || self.focus.is_some()
    }

    pub(super) fn check(&self) -> Result<()> {
        if [self.from_ms, self.to_ms].iter().flatten().any(|time| !time.is_finite()) {
            return Err(Error::Usage("--from and --to take milliseconds".into()));
        }
        match self.from_ms.zip(self.to_ms) {
            Some((from, to)) if from >= to => Err(Error::Usage(format!("--from {from} is not before --to {to}"))),
            _ => Ok(()),
        }
    }

    /// For what is not a view, and so has no rows to pick.
    pub(crate) fn refuse_row_filter(&self) -> Result<()> {
        match self.function {
            Some(_) => {
                Err(Error::Usage("Selection::function applies only to views; narrow the ticks with `focus`".into()))
            }
            None => Ok(()),
        }
    }

    /// SQL for "the time from `first` to `last` touches the chosen range".
    pub(super) fn time_condition(&self, first: &str, last: &str) -> String {
        let micros = |time: f64| (time * 1000.0).round() as i64;
        let from = self.from_ms.map(|time| format!("{last} >= {}", micros(time)));
        let to = self.to_ms.map(|time| format!("{first} < {}", micros(time)));
        format!("{} AND {}", from.as_deref().unwrap_or("1"), to.as_deref().unwrap_or("1"))
    }
}

pub(super) fn listed(labels: &[String]) -> String {
    let more = if labels.len() > MAX_LISTED { ", and more" } else { "" };
    let quoted: Vec<String> = labels.iter().take(MAX_LISTED).map(|label| format!("\"{label}\"")).collect();
    quoted.join(", ") + more
}

impl Store {
    /// The runs that a choice stands for, the most relevant first: the newest, then the busiest.
    /// For [`RunChoice::Newest`] these are all runs of the last import.
    pub fn runs(&self, choice: &RunChoice) -> Result<Vec<RunId>> {
        let find = |condition: &str, parameters: &[&dyn rusqlite::ToSql]| -> Result<Vec<RunId>> {
            let sql = format!(
                "SELECT r.id FROM runs AS r JOIN main._run_totals AS t ON t.run_id = r.id
                 WHERE {condition} ORDER BY r.batch DESC, t.ticks DESC, r.id"
            );
            Ok(self.column(&sql, parameters)?.into_iter().map(RunId).collect())
        };
        let (runs, name) = match choice {
            RunChoice::Newest => (find("r.batch = (SELECT max(batch) FROM runs)", &[])?, String::new()),
            RunChoice::All => (find("1", &[])?, String::new()),
            RunChoice::Id(run) => (find("r.id = ?", &[&run.0])?, run.to_string()),
            RunChoice::Label(label) => (find("r.label = ?", &[label])?, label.clone()),
            RunChoice::Named(name) => {
                let by_id = find("r.id = ?", &[&name.parse::<i64>().ok()])?;
                let by_label = find("r.label = ?", &[name])?;
                if !by_id.is_empty() && !by_label.is_empty() && by_id != by_label {
                    return Err(Error::Usage(format!(
                        "{name} is the id of one run and the label of another; write id:{name} or label:{name}"
                    )));
                }
                (if by_id.is_empty() { by_label } else { by_id }, name.clone())
            }
        };
        if !runs.is_empty() {
            return Ok(runs);
        }
        let labels = self.column("SELECT label FROM runs GROUP BY label ORDER BY max(id) DESC", &[])?;
        Err(Error::NotFound(match labels.is_empty() {
            true => "the store has no runs; add one with `v8prof import LOG`".into(),
            false => format!(
                "no run has the id or label \"{name}\"; the labels are {}; `v8prof runs` lists the ids",
                listed(&labels)
            ),
        }))
    }
}

//! Applies a selection, so that the ordinary views answer for it.
//!
//! The views read totals and events through private names. A scope hides those behind TEMP tables
//! and views, inside a savepoint that also gives it one consistent state of the store to read.

use std::cell::{Cell, OnceCell, RefCell};
use std::fmt;
use std::rc::Rc;

use rusqlite::ToSql;
use serde::de::DeserializeOwned;

use super::rows::Report;
use super::selection::listed;
use super::{RunChoice, Selection};
use crate::catalog::{self, Relation};
use crate::error::{Error, Result};
use crate::model::{Id, RunId};
use crate::samples::{Samples, Totals};
use crate::source_text::SourceText;
use crate::store::{self, FirstIds, Store};
use crate::value::{RowSink, Value};

/// A store, seen through a [`Selection`].
pub struct Scope<'a> {
    pub(crate) store: &'a Store,
    pub(crate) selection: Selection,
    runs: Vec<RunId>,
    companions: Vec<RunId>,
    samples: OnceCell<(Samples, FirstIds)>,
    is_counted: Cell<bool>,
    /// By `sources.id`.
    pub(super) sources: RefCell<foldhash::HashMap<Option<i64>, Option<Rc<SourceText>>>>,
}

impl Store {
    /// Narrows the store down for reports. Nothing in the file changes.
    pub fn select(&mut self, selection: &Selection) -> Result<Scope<'_>> {
        selection.check()?;
        self.with_path(self.connection.execute_batch("SAVEPOINT scope"))?;
        let mut scope = Scope {
            store: self,
            selection: selection.clone(),
            runs: Vec::new(),
            companions: Vec::new(),
            samples: OnceCell::new(),
            sources: RefCell::default(),
            is_counted: Cell::new(!selection.is_partial()),
        };
        scope.runs = scope.store.runs(&selection.run)?;
        if selection.run == RunChoice::Newest {
            scope.companions = scope.runs.split_off(1);
        }
        scope.store.with_path(scope.choose_window())?;
        scope.check_focus()?;
        Ok(scope)
    }

    /// The rows of one view for a selection.
    pub fn report<T: Report>(&mut self, selection: &Selection) -> Result<Vec<T>> {
        self.select(selection)?.report()
    }
}

impl fmt::Debug for Scope<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").field("runs", &self.runs).field("selection", &self.selection).finish_non_exhaustive()
    }
}

impl Drop for Scope<'_> {
    fn drop(&mut self) {
        // It fails only if SQLite has rolled the savepoint back already.
        self.store.connection.execute_batch("ROLLBACK TO scope; RELEASE scope").ok();
    }
}

impl Scope<'_> {
    /// The selected runs, the newest and busiest first.
    pub fn runs(&self) -> &[RunId] {
        &self.runs
    }

    /// The run that trees and other reports of a single run are about: the first of [`Self::runs`].
    pub fn main_run(&self) -> RunId {
        self.runs[0]
    }

    /// Runs that were imported along with the newest, and that the default passes over.
    pub fn companions(&self) -> &[RunId] {
        &self.companions
    }

    /// What was selected.
    pub fn selection(&self) -> &Selection {
        &self.selection
    }

    pub(crate) fn run_list(&self) -> String {
        self.runs.iter().map(RunId::to_string).collect::<Vec<_>>().join(", ")
    }

    fn check_focus(&self) -> Result<()> {
        let Some(text) = &self.selection.focus else { return Ok(()) };
        let runs = self.run_list();
        let sql = format!("SELECT 1 FROM functions WHERE run_id IN ({runs}) AND _contains(name, ?) LIMIT 1");
        if self.store.column::<i64>(&sql, &[text])?.is_empty() {
            return Err(Error::NotFound(format!("no function of run {runs} has \"{text}\" in its name")));
        }
        Ok(())
    }

    fn choose_window(&self) -> Result<()> {
        let (store, runs) = (self.store, self.run_list());
        let timeless = format!("SELECT id FROM runs WHERE id IN ({runs}) AND duration_us IS NULL");
        if self.selection.has_time()
            && let Some(run) = store.column::<i64>(&timeless, &[])?.first()
        {
            return Err(Error::Usage(format!("--from and --to cannot apply to run {run}: its log has no times")));
        }
        let Some(label) = &self.selection.segment else { return Ok(()) };
        store.connection.execute_batch("CREATE TEMP TABLE _chosen (run_id INTEGER, segment_id INTEGER, PRIMARY KEY (run_id, segment_id)) WITHOUT ROWID")?;
        // Spans are cut to start where the earlier ones end, so heavy overlap costs nothing.
        let sql = format!(
            "INSERT OR IGNORE INTO _chosen
             SELECT run_id, id FROM _segments WHERE run_id IN ({runs}) AND label = ?1
             UNION ALL
             SELECT s.run_id, s.id
             FROM (SELECT run_id, end_segment_id, max(first_segment_id, coalesce(max(end_segment_id) OVER (
                     PARTITION BY run_id ORDER BY first_segment_id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)) AS first_new
                   FROM _spans WHERE run_id IN ({runs}) AND label = ?1) AS p
             CROSS JOIN _segments AS s ON s.run_id = p.run_id AND s.id >= p.first_new AND s.id < p.end_segment_id"
        );
        if store.connection.execute(&sql, [label])? > 0 {
            return Ok(());
        }
        let known =
            store.column(&format!("SELECT DISTINCT label FROM _segments WHERE run_id IN ({runs}) LIMIT 100"), &[])?;
        Err(Error::NotFound(format!("no segment or span is labelled \"{label}\"; the labels are {}", listed(&known))))
    }

    /// SQL for "this row, whose segment and times are in these columns, is in the window".
    fn window(&self, segment: &str, first: &str, last: &str) -> String {
        let time = self.selection.time_condition(first, last);
        match self.selection.segment {
            // The plus keeps SQLite from probing an index once for every chosen segment.
            Some(_) => format!("{time} AND (+run_id, +{segment}) IN _chosen"),
            None => time,
        }
    }

    /// SQL that the selected rows of `ticks` meet, focus aside.
    pub(crate) fn tick_condition(&self) -> String {
        let state =
            self.selection.state.map_or_else(String::new, |state| format!(" AND vm_state = '{}'", state.as_str()));
        self.window("segment_id", "time_us", "time_us") + &state
    }

    pub(crate) fn load_samples(&self, run: RunId) -> Result<(Samples, FirstIds)> {
        self.selection.refuse_row_filter()?;
        self.load_selected_ticks(run)
    }

    fn load_selected_ticks(&self, run: RunId) -> Result<(Samples, FirstIds)> {
        let (mut samples, ids) =
            self.store.with_path(store::load_samples(&self.store.connection, run, &self.tick_condition()))?;
        let Some(text) = &self.selection.focus else { return Ok((samples, ids)) };
        let sql = "SELECT _contains(name, ?) FROM functions WHERE run_id = ? ORDER BY id";
        let is_wanted: Vec<bool> = self.store.column(sql, &[text, &run.0])?;
        let mut is_below = Vec::<bool>::with_capacity(samples.nodes.len());
        for node in &samples.nodes {
            is_below.push(
                is_wanted[samples.frames[node.frame].function]
                    || node.parent.is_some_and(|parent| is_below[parent.index()]),
            );
        }
        samples.ticks.retain(|tick| is_below[tick.stack]);
        Ok((samples, ids))
    }

    /// The selected ticks of the main run.
    pub(crate) fn samples(&self) -> Result<&(Samples, FirstIds)> {
        self.selection.refuse_row_filter()?;
        self.main_samples()
    }

    fn main_samples(&self) -> Result<&(Samples, FirstIds)> {
        if let Some(samples) = self.samples.get() {
            return Ok(samples);
        }
        let loaded = self.load_selected_ticks(self.main_run())?;
        Ok(self.samples.get_or_init(|| loaded))
    }

    /// Counts the selected ticks into TEMP tables, the first time that a view is read.
    fn count_selection(&self) -> Result<()> {
        if self.is_counted.get() {
            return Ok(());
        }
        let connection = &self.store.connection;
        for table in store::TOTALS_TABLES.iter().chain(&["_ic_totals"]) {
            connection.execute_batch(&catalog::temp_table(table))?;
        }
        for run in &self.runs {
            let other = (*run != self.main_run()).then(|| self.load_selected_ticks(*run)).transpose()?;
            let (samples, ids) = other.as_ref().map_or_else(|| self.main_samples(), Ok)?;
            store::write_totals(connection, *ids, &Totals::of(samples))?;
            store::count_ic_events(connection, *run, &self.window("segment_id", "first_us", "last_us"))?;
        }
        store::shadow_views(connection, |view| match view {
            "_chosen_code" => Some(self.window("segment_id", "created_us", "created_us")),
            "_chosen_deopts" | "_chosen_bailouts" => Some(self.window("segment_id", "time_us", "time_us")),
            "_chosen_segments" => Some(self.window("id", "start_us", "end_us")),
            "_chosen_spans" => Some(self.window("first_segment_id", "start_us", "end_us")),
            _ => None,
        })?;
        self.is_counted.set(true);
        Ok(())
    }

    /// The flag of the selection that makes no sense for a view, if there is one.
    pub(crate) fn unfit_filter(&self, view: &Relation) -> Option<&'static str> {
        let selection = &self.selection;
        let takes = |filter| view.takes.contains(&filter);
        [
            ("--segment", selection.segment.is_some() && !takes("segment")),
            ("--from or --to", selection.has_time() && !takes("time")),
            ("--state", selection.state.is_some() && !takes("state")),
            ("--function", selection.focus.is_some() && !takes("state")),
            ("--function", selection.function.is_some() && view.function_columns.is_empty()),
        ]
        .into_iter()
        .find_map(|(flag, is_unfit)| is_unfit.then_some(flag))
    }

    /// The query behind a report, with the text of `function`, if any, as its one parameter.
    pub(crate) fn view_query(&self, name: &str, limit: Option<usize>) -> Result<String> {
        let Some(view) = catalog::views().iter().find(|view| view.name == name) else {
            let names: Vec<_> = catalog::views().iter().map(|view| view.name).collect();
            return Err(Error::Usage(format!("there is no report \"{name}\"; choose from {}", names.join(", "))));
        };
        if let Some(flag) = self.unfit_filter(view) {
            return Err(Error::Usage(format!(
                "{flag} cannot apply to {name}; leave it out, or see `v8prof schema {name}`"
            )));
        }
        let mut sql = format!("SELECT * FROM {name} WHERE run_id IN ({})", self.run_list());
        if let Some(base) = view.base_column {
            sql += &self.follows_its_base(base)?;
        }
        if self.selection.function.is_some() {
            let tests: Vec<_> = view.function_columns.iter().map(|column| format!("_contains({column}, ?1)")).collect();
            sql += &format!(" AND ({})", tests.join(" OR "));
        }
        sql += &format!(" ORDER BY {}{}", if self.runs.len() > 1 { "run_id, " } else { "" }, view.order);
        Ok(sql + &limit.map_or_else(String::new, |limit| format!(" LIMIT {}", limit.min(i64::MAX as usize))))
    }

    /// SQL for "the run in this column is the one before `run_id`". The list spares the view all other pairs.
    fn follows_its_base(&self, column: &str) -> Result<String> {
        let before = |run| format!("(SELECT max(id) FROM runs AS earlier WHERE earlier.id < {run})");
        let sql = format!("SELECT group_concat({}) FROM runs WHERE id IN ({})", before("runs.id"), self.run_list());
        let bases = self.store.column::<Option<String>>(&sql, &[])?.pop().flatten().unwrap_or_default();
        Ok(format!(" AND {column} IN ({bases}) AND {column} = {}", before("run_id")))
    }

    fn function_parameter(&self) -> Vec<&dyn ToSql> {
        self.selection.function.iter().map(|text| text as &dyn ToSql).collect()
    }

    /// Streams a view's rows in its own order. With a limit, SQLite sorts less.
    pub fn write_view(&self, name: &str, limit: Option<usize>, sink: &mut dyn RowSink) -> Result<()> {
        let sql = self.view_query(name, limit)?;
        self.stream(&sql, &self.function_parameter(), sink)
    }

    pub(crate) fn stream(&self, sql: &str, parameters: &[&dyn ToSql], sink: &mut dyn RowSink) -> Result<()> {
        self.store.with_path(self.count_selection())?;
        self.store.stream(sql, parameters, sink)
    }

    /// A view's rows, in its own order.
    pub fn report<T: Report>(&self) -> Result<Vec<T>> {
        let sql = self.view_query(T::VIEW, None)?;
        self.store.with_path(self.count_selection())?;
        self.store.rows(&sql, &self.function_parameter())
    }

    /// The rows of your own query over the selected views, as structs with the columns' names.
    /// `?1` is the main run; `parameters` follow from `?2`.
    pub fn query<T: DeserializeOwned>(&self, sql: &str, parameters: &[Value<'_>]) -> Result<Vec<T>> {
        self.store.with_path(self.count_selection())?;
        let run = Value::from(self.main_run().0);
        let parameters: Vec<_> = [&run].into_iter().chain(parameters).map(|value| value as &dyn ToSql).collect();
        self.store.rows(sql, &parameters)
    }
}

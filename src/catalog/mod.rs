//! The SQL that the crate ships, and the documentation in its comments.

mod reference;

use std::sync::LazyLock;

pub use reference::markdown_reference;

pub(crate) const MIGRATIONS: &[&str] = &[include_str!("../../migrations/001_initial.sql")];

macro_rules! view_files {
    ($($name:literal)*) => {
        &[$(($name, include_str!(concat!("../../queries/", $name, ".sql")))),*]
    };
}

/// In the order that `report --list` shows.
const VIEW_FILES: &[(&str, &str)] = view_files! {
    "run_summary" "vm_state_ticks" "function_ticks" "code_ticks" "call_edges" "spent_in" "line_ticks"
    "package_ticks" "opt_summary" "function_opts" "opt_attempts" "deopt_sites" "deopt_stacks" "bailouts"
    "never_optimized" "ic_sites" "segments" "segment_vm_states" "segment_functions" "spans" "function_diff"
    "_functions" "_chosen_code" "_chosen_deopts" "_chosen_bailouts" "_chosen_segments"
    "_chosen_spans"
};

/// A documented table or view.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Relation {
    /// Its name in SQL.
    pub name: &'static str,
    /// A few words for lists; empty for a table.
    pub title: &'static str,
    /// What one row is.
    pub about: String,
    /// In the order that SQLite reports them.
    pub columns: Vec<Column>,
    /// Which of `segment`, `time` and `state` the view can be filtered by.
    pub(crate) takes: Vec<&'static str>,
    /// The columns that `--function` searches.
    pub(crate) function_columns: Vec<&'static str>,
    /// For a view of pairs of runs, the column with the other run.
    pub(crate) base_column: Option<&'static str>,
    pub(crate) order: &'static str,
}

/// A documented column.
#[derive(Debug)]
#[non_exhaustive]
pub struct Column {
    /// Its name in SQL.
    pub name: &'static str,
    /// `INTEGER`, `REAL` or `TEXT`.
    pub sql_type: &'static str,
    /// What it holds.
    pub about: &'static str,
}

/// The public views.
pub fn views() -> &'static [Relation] {
    static VIEWS: LazyLock<Vec<Relation>> = LazyLock::new(|| {
        VIEW_FILES
            .iter()
            .filter(|(name, _)| !name.starts_with('_'))
            .map(|(name, file)| parse_view(name, file))
            .collect()
    });
    &VIEWS
}

/// The public tables.
pub fn tables() -> &'static [Relation] {
    static TABLES: LazyLock<Vec<Relation>> =
        LazyLock::new(|| MIGRATIONS.iter().flat_map(|file| file.split("\n\n")).filter_map(parse_table).collect());
    &TABLES
}

/// Each view's name and its statement from `AS` on, private views included.
pub(crate) fn view_bodies() -> impl Iterator<Item = (&'static str, &'static str)> {
    VIEW_FILES.iter().filter_map(|(name, file)| {
        let body = file.split_once("\nCREATE VIEW ")?.1.strip_prefix(name)?;
        Some((*name, body.trim().trim_end_matches(';')))
    })
}

fn first_word(text: &'static str) -> (&'static str, &'static str) {
    let (word, rest) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
    (word, rest.trim())
}

fn parse_view(name: &'static str, file: &'static str) -> Relation {
    let mut view = Relation { name, ..Relation::default() };
    for (tag, text) in file.lines().filter_map(|line| line.strip_prefix("-- @")).map(first_word) {
        let (word, rest) = first_word(text);
        match tag {
            "title" => view.title = text,
            "about" => view.about = format!("{} {text}", view.about).trim().into(),
            "takes" => view.takes = text.split(' ').collect(),
            "param" if word == "function" => view.function_columns = rest.split(' ').collect(),
            "param" if word == "base" => view.base_column = Some(rest),
            "order" => view.order = text,
            "column" => {
                let (sql_type, about) = first_word(rest);
                view.columns.push(Column { name: word, sql_type, about });
            }
            _ => {}
        }
    }
    view
}

fn parse_table(paragraph: &'static str) -> Option<Relation> {
    let (comment, statement) = paragraph.split_once("\nCREATE TABLE ")?;
    let name = Some(first_word(statement).0).filter(|name| !name.starts_with('_'))?;
    let column = |line: &'static str| {
        let (definition, about) = line.split_once("-- ")?;
        let (name, rest) = first_word(definition);
        Some(Column { name, sql_type: first_word(rest).0.trim_end_matches(','), about })
    };
    let columns = statement.lines().filter_map(column).collect();
    Some(Relation { name, about: comment.trim_start_matches("-- ").into(), columns, ..Relation::default() })
}

/// The statement for an empty TEMP twin of one of our tables.
pub(crate) fn temp_table(name: &str) -> String {
    let start = format!("CREATE TABLE {name} (");
    let definition = MIGRATIONS.iter().rev().find_map(|file| file.split_once(&start)?.1.split(';').next());
    format!("CREATE TEMP TABLE {name} ({}", definition.unwrap_or_default())
}

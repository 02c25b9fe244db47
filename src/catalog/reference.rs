//! Writes the catalog as `docs/schema.md`.

use super::{Relation, tables, views};

const INTRODUCTION: &str = "# Schema

Made by `v8prof schema --markdown` from the comments in `migrations/` and `queries/`.

A store holds many runs, so give every query a `run_id`. Times are microseconds in tables (`_us`) and
milliseconds in views (`_ms`), counted from the start of the log. Lines and columns start at 1. Any
SQLite from 3.35 reads all of it. Names that start with `_` are private and may change.
";

/// The reference of all public tables and views, as Markdown.
pub fn markdown_reference() -> String {
    let mut text = String::from(INTRODUCTION);
    for (heading, relations) in [("Views", views()), ("Tables", tables())] {
        text += &format!("\n## {heading}\n");
        text.extend(relations.iter().map(section));
    }
    text
}

fn section(relation: &Relation) -> String {
    let mut text = format!("\n### {}\n\n{}\n", relation.name, relation.about);
    let flags = relation.takes.iter().map(|filter| match *filter {
        "time" => "`--from`, `--to`".into(),
        filter => format!("`--{filter}`"),
    });
    let flags: Vec<_> = flags.chain(relation.function_columns.first().map(|_| "`--function`".into())).collect();
    if !flags.is_empty() {
        text += &format!("\nFilters: {}.\n", flags.join(", "));
    }
    text += "\n| Column | Type | Meaning |\n|---|---|---|\n";
    for column in &relation.columns {
        text += &format!("| `{}` | {} | {} |\n", column.name, column.sql_type, column.about);
    }
    text
}

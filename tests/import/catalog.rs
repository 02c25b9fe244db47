//! The documentation in the SQL files says what SQLite says.

use std::collections::BTreeSet;

use v8prof::{Store, catalog};

use crate::common::{Ask, project_file};

fn names(sql: &str) -> BTreeSet<String> {
    Store::open_in_memory().unwrap().csv(sql).lines().skip(1).map(String::from).collect()
}

#[test]
fn documented_columns_are_the_real_ones() {
    let mut store = Store::open_in_memory().unwrap();
    for relation in catalog::views().iter().chain(catalog::tables()) {
        let real = store.csv(&format!("SELECT name FROM pragma_table_info('{}')", relation.name));
        let documented: Vec<_> = relation.columns.iter().map(|column| column.name).collect();
        assert_eq!(documented, real.lines().skip(1).collect::<Vec<_>>(), "{}", relation.name);
        assert!(!relation.about.is_empty(), "{}", relation.name);
        for column in &relation.columns {
            let is_typed = ["INTEGER", "REAL", "TEXT"].contains(&column.sql_type);
            assert!(is_typed && !column.about.is_empty(), "{}.{}", relation.name, column.name);
        }
    }
}

#[test]
fn every_file_of_queries_is_a_view() {
    let files = project_file("queries").read_dir().unwrap();
    let files = files.map(|file| file.unwrap().path().file_stem().unwrap().to_str().unwrap().to_owned());
    assert_eq!(files.collect::<BTreeSet<_>>(), names("SELECT name FROM sqlite_master WHERE type = 'view'"));
}

#[test]
fn every_public_table_and_view_is_documented() {
    let documented = catalog::views().iter().chain(catalog::tables()).map(|relation| relation.name.to_owned());
    assert_eq!(
        documented.collect::<BTreeSet<_>>(),
        names(
            "SELECT name FROM sqlite_master WHERE type <> 'index' AND name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*'"
        )
    );
}

#[test]
fn every_view_has_a_title_and_a_run_id() {
    for view in catalog::views() {
        assert!(!view.title.is_empty() && view.columns[0].name == "run_id", "{}", view.name);
    }
}

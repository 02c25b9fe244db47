//! The manual says what the program does: its commands and queries run, and its links lead somewhere.
#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
#[cfg(unix)]
mod console;

use std::fs;
use std::path::Path;

use common::{Ask, project_file, stdout_of, v8prof};
use tempfile::TempDir;

/// Commands in `sh` blocks work on the demo store. Those that need Node stand in `console` blocks.
fn pages() -> Vec<String> {
    let names = project_file("docs").read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".md")).map(|name| format!("docs/{name}")).chain(["README.md".into()]).collect()
}

fn page(path: &str) -> String {
    fs::read_to_string(project_file(path)).unwrap().replace("\r\n", "\n")
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// A folder with `examples/demo.log.gz`, and a store that has it as run 1.
fn demo() -> TempDir {
    let (folder, log) = (TempDir::new().unwrap(), "examples/demo.log.gz");
    fs::create_dir(folder.path().join("examples")).unwrap();
    fs::copy(project_file(log), folder.path().join(log)).unwrap();
    stdout_of(&mut v8prof(folder.path(), &["import", log]));
    folder
}

/// The pages' commands use no shell syntax but single quotes and a closing comment.
fn words(line: &str) -> Vec<&str> {
    let parts = line.split("  #").next().unwrap().split('\'').enumerate();
    parts
        .flat_map(|(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() })
        .collect()
}

#[test]
fn the_schema_page_is_the_generated_reference() {
    let is_current = page("docs/schema.md") == v8prof::catalog::markdown_reference();
    assert!(is_current, "run `cargo run -- schema --markdown -o docs/schema.md`");
}

#[test]
fn every_cookbook_query_yields_rows() {
    let (folder, cookbook) = (demo(), page("docs/cookbook.md"));
    let (mut store, queries) = (common::open(folder.path()), blocks(&cookbook, "sql"));
    assert!(queries.len() >= 12);
    for query in queries {
        assert!(store.csv(query).lines().count() > 1, "no rows from {query}");
    }
}

#[test]
fn every_command_runs_on_the_demo_store() {
    let mut count = 0;
    for text in pages().iter().map(|path| page(path)) {
        let folder = demo();
        for line in blocks(&text, "sh").into_iter().flat_map(str::lines) {
            if let ["v8prof", arguments @ ..] | ["cargo", "run", "--release", "--", arguments @ ..] = &words(line)[..] {
                stdout_of(&mut v8prof(folder.path(), arguments));
                count += 1;
            }
        }
    }
    assert!(count >= 20, "only {count} commands were found");
}

#[test]
fn the_readme_shows_the_real_overview() {
    let overview = stdout_of(v8prof(demo().path(), &["report"]).env("COLUMNS", "100"));
    assert_eq!(blocks(&page("README.md"), "text")[0], overview);
}

#[test]
fn every_command_and_flag_is_documented_and_has_an_example() {
    let manual = page("docs/cli.md");
    let help = |arguments: &[&str]| stdout_of(v8prof(Path::new("."), arguments).arg("--help").env("COLUMNS", "120"));
    let flags_in = |text: &str| -> Vec<String> {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        words.filter(|word| word.starts_with("--")).map(String::from).collect()
    };
    let (documented, top) = (flags_in(&manual), help(&[]));
    let listing = top.split_once("Commands:\n").unwrap().1.split("\n\n").next().unwrap();
    let names = listing.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands: Vec<_> = names.filter(|name| !matches!(*name, "" | "help")).collect();
    assert!(commands.len() >= 12, "{commands:?}");

    let mut helps = vec![top.clone()];
    for command in commands {
        assert!(manual.contains(&format!("\n## {command}\n")), "docs/cli.md has no section on {command}");
        let text = help(&[command]);
        let example = text.split_once("Example:\n").map_or("", |parts| parts.1);
        assert!(example.contains(&format!("v8prof {command}")), "{command} --help has no example");
        helps.push(text);
    }
    for text in helps {
        let declarations = text.lines().map(str::trim).filter(|line| line.starts_with('-'));
        for flag in declarations.flat_map(|line| flags_in(line.split("  ").next().unwrap())) {
            assert!(documented.contains(&flag), "docs/cli.md lacks {flag}");
        }
    }
}

#[test]
fn relative_links_resolve() {
    let mut broken = Vec::new();
    for path in &pages() {
        for target in page(path).split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            if !target.is_empty() && !target.contains("://") && !project_file(path).with_file_name(target).exists() {
                broken.push(format!("{path}: {target}"));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

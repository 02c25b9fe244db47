//! Logs recorded on the spot, and other people's. `.ci/run` installs the tools and runs these.
#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
mod counts;
mod old_sqlite;
mod prof_process;

fn program(name: &str) -> String {
    common::project_file(&format!("tests/fixtures/{name}")).into_os_string().into_string().unwrap()
}

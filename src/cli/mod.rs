//! Flags, the terminal and exit codes. The only code that prints.

mod args;
mod destination;
mod diff;
pub mod exit;
mod explain;
mod import;
mod interrupt;
mod overview;
mod present;
mod prompt;
mod record;
mod report;
mod schema;
mod screen;
mod signals;
mod sql;
mod tree;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use v8prof::Store;

/// Imports V8 profiles (`node --prof`) into SQLite, and says where the time went and why.
#[derive(Parser)]
#[command(name = "v8prof", version, max_term_width = 110)]
#[command(after_help = "Example:\n  v8prof record -- node app.js\n  v8prof explain slowFunction")]
struct Cli {
    /// The store
    #[arg(long, global = true, value_name = "FILE", env = "V8PROF_DB", default_value = "profile.db")]
    db: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Import(import::Import),
    Record(record::Record),
    Report(report::Report),
    Tree(tree::Tree),
    Explain(explain::Explain),
    Sql(sql::Sql),
    Diff(diff::Diff),
    Runs(report::Runs),
    Rm(report::Remove),
    Schema(schema::Schema),
}

pub fn run() -> Result<ExitCode> {
    if let Some(node) = v8prof::record::shim_command()? {
        return record::become_command(node);
    }
    let Cli { db, command } = Cli::parse();
    interrupt::install();
    match command {
        Command::Import(command) => return command.run(&db),
        Command::Record(command) => return command.run(&db),
        Command::Diff(command) => return command.run(&db),
        Command::Report(command) => command.run(&db),
        Command::Tree(command) => command.run(&db),
        Command::Explain(command) => command.run(&db),
        Command::Sql(command) => command.run(&db),
        Command::Runs(command) => command.run(&db),
        Command::Rm(command) => command.run(&db),
        Command::Schema(command) => command.run(&db),
    }?;
    Ok(ExitCode::SUCCESS)
}

/// Opens the store for reading, so that Ctrl-C stops its queries.
fn open(db: &std::path::Path) -> Result<Store> {
    let mut store = Store::open_read_only(db)?;
    store.cancel_on(interrupt::flag())?;
    Ok(store)
}

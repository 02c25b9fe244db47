//! Flags, the terminal and exit codes. The only code that prints.

mod args;
mod batch;
mod destination;
mod diff;
pub mod exit;
mod explain;
mod export;
mod import;
mod interrupt;
mod new_store;
mod overview;
mod present;
mod process;
mod prompt;
mod record;
mod report;
mod runs;
mod schema;
mod screen;
mod signals;
mod sql;
mod tree;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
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
    Export(export::Export),
    Process(process::Process),
    Runs(runs::Runs),
    Rm(runs::Remove),
    Schema(schema::Schema),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  v8prof completions bash > ~/.local/share/bash-completion/completions/v8prof")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page, or write one for every command into a folder
    #[command(after_help = "Example:\n  v8prof man | man -l -")]
    Man {
        /// An existing folder, such as /usr/local/share/man/man1
        folder: Option<PathBuf>,
    },
}

pub fn run() -> Result<ExitCode> {
    if let Some(node) = v8prof::record::shim_command()? {
        return record::become_command(node);
    }
    let Cli { db, command } = Cli::parse();
    // `record` shares its signals with the program, and installs its own handlers.
    if !matches!(command, Command::Record(_)) {
        interrupt::install();
    }
    match command {
        Command::Import(command) => return command.run(&db),
        Command::Record(command) => return command.run(&db),
        Command::Diff(command) => return command.run(&db),
        Command::Report(command) => command.run(&db),
        Command::Export(command) => command.run(&db),
        Command::Process(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "v8prof", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
        Command::Man { folder: None } => Ok(clap_mangen::Man::new(Cli::command()).render(&mut std::io::stdout())?),
        Command::Man { folder: Some(folder) } => clap_mangen::generate_to(Cli::command(), &folder)
            .with_context(|| format!("cannot write into {}", folder.display())),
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

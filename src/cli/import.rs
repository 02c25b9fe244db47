//! `import`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::Args;
use v8prof::{ImportOptions, Imported, Outcome};

use super::batch::{import_all, warn_of_notes};
use super::destination::Destination;
use super::{interrupt, screen};

/// Add logs to the store, one run each, and show the overview
#[derive(Args)]
#[command(after_help = "Example:\n  node --prof --log-deopt app.js\n  v8prof import isolate-*.log")]
pub struct Import {
    /// A log or .cpuprofile (plain, gzip or zstd), a folder of them, or `-` for stdin
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    #[command(flatten)]
    settings: ImportArgs,
    /// Link the --trace-turbo files in this folder to the optimization attempts
    #[arg(long, value_name = "DIR")]
    turbo: Option<PathBuf>,
    /// Fail on a truncated or damaged log, rather than import what is sound
    #[arg(long)]
    strict: bool,
}

#[derive(Args)]
pub struct ImportArgs {
    /// A name for the runs, for --run and diff [default: the log's name]
    #[arg(long, value_name = "L", value_parser = label)]
    label: Option<String>,
    /// Keep the program's source text out of the store
    #[arg(long)]
    no_source: bool,
    /// Show generated positions even where there are source maps
    #[arg(long)]
    no_source_maps: bool,
    /// A folder with the recording machine's node binary, libraries or debug files
    #[arg(long, value_name = "DIR", value_parser = folder)]
    symbols: Vec<PathBuf>,
}

fn label(text: &str) -> Result<String, &'static str> {
    if matches!(text, "" | "all") { Err("--run could not choose a run by this label") } else { Ok(text.into()) }
}

pub fn folder(text: &str) -> Result<PathBuf, &'static str> {
    std::path::absolute(text).ok().filter(|path| path.is_dir()).ok_or("there is no such folder")
}

impl ImportArgs {
    pub fn options(&self) -> ImportOptions {
        let mut options = ImportOptions::default();
        options.label = self.label.clone();
        options.no_source = self.no_source;
        options.no_source_maps = self.no_source_maps;
        options.symbol_folders = self.symbols.clone();
        options.cancel = interrupt::flag();
        options
    }
}

impl Import {
    pub fn run(self, db: &Path) -> Result<ExitCode> {
        let mut options = self.settings.options();
        options.turbo_folder = self.turbo.clone();
        options.strict = self.strict;
        let mut logs = Vec::new();
        let mut failed = false;
        for argument in &self.logs {
            match expand(argument) {
                Ok(paths) => logs.extend(paths),
                Err(error) => {
                    screen::error(format!("{error:#}"));
                    failed = true;
                }
            }
        }
        let mut batch = import_all(db, &logs, &options, |run, name| announce(run, name, options.label.as_deref(), db))?;
        if let Some(page) = batch.overview(db)? {
            // A closed pipe must not hide a failed import.
            Destination::open(None, &[])?
                .write_page(&page)
                .or_else(|error| if failed || batch.failed { Ok(()) } else { Err(error) })?;
        }
        Ok(if failed || batch.failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

/// The logs that an argument stands for. Windows shells leave wildcards to the program.
pub fn expand(argument: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<PathBuf> = if argument.is_dir() {
        let is_log = |path: &PathBuf| {
            let name = path.to_string_lossy();
            let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
            path.is_file() && (name.ends_with(".log") || name.ends_with(".cpuprofile"))
        };
        let entries = argument.read_dir().with_context(|| format!("cannot read {}", argument.display()))?;
        entries.flatten().map(|entry| entry.path()).filter(is_log).collect()
    } else if let Some(pattern) = argument.to_str().filter(|text| text.contains(['*', '?']) && !argument.exists()) {
        glob::glob(pattern)?.flatten().collect()
    } else {
        vec![argument.into()]
    };
    if paths.is_empty() {
        bail!(
            "{} holds no logs (*.log or *.cpuprofile, also as .gz or .zst); `node --prof app.js` writes one",
            argument.display()
        );
    }
    paths.sort();
    Ok(paths)
}

fn announce(imported: &Imported, name: &str, label: Option<&str>, db: &Path) {
    let (run, db) = (imported.run, db.display());
    screen::tell(match imported.outcome {
        Outcome::Unchanged => format!("{name} is already in {db} as run {run}; nothing was added."),
        Outcome::Replaced => {
            let label = label.map_or_else(String::new, |label| format!(" Its label is now \"{label}\"."));
            format!("Replaced run {run} in {db}: {name} was imported before with other options.{label}")
        }
        Outcome::Grown => format!("Replaced run {run} in {db}: {name} has grown since it was imported."),
        _ => format!("Imported {name} into {db} as run {run}."),
    });
    warn_of_notes(imported, name);
}

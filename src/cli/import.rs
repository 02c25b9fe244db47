//! `import`.

use std::fs::File;
use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use v8prof::{Error, ImportOptions, Imported, Log, NoteKind, Outcome, RunChoice, RunId, Selection, Store};

use super::args::mention_other_runs;
use super::destination::{Destination, no_wider_than};
use super::screen::{self, Page};
use super::{interrupt, overview};

/// A quicker import needs no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(200);

/// Add logs to the store, one run each, and show the overview
#[derive(Args)]
#[command(after_help = "Example:\n  node --prof --log-deopt app.js\n  v8prof import --label before isolate-*.log")]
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
    Path::new(text).canonicalize().ok().filter(|path| path.is_dir()).ok_or("there is no such folder")
}

impl ImportArgs {
    pub fn options(&self) -> ImportOptions {
        let mut options = ImportOptions::default();
        (options.label, options.symbol_folders) = (self.label.clone(), self.symbols.clone());
        (options.no_source, options.no_source_maps) = (self.no_source, self.no_source_maps);
        options.cancel = interrupt::flag();
        options
    }
}

impl Import {
    pub fn run(self, db: &Path) -> Result<ExitCode> {
        let mut options = self.settings.options();
        (options.turbo_folder, options.strict) = (self.turbo.clone(), self.strict);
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
        let mut batch = import_all(db, &logs, &options, |run, options| announce(run, options, db))?;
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

pub fn read_log(path: &Path, options: &ImportOptions) -> Result<(Log, ImportOptions)> {
    let mut options = options.clone();
    let (reader, size): (Box<dyn Read>, u64) = if path == Path::new("-") {
        if std::io::stdin().is_terminal() {
            bail!("stdin is a terminal; pipe a log in, or name its file");
        }
        options.name = "stdin".into();
        (Box::new(std::io::stdin()), 0)
    } else {
        if options.name.is_empty() {
            options.name = path.to_string_lossy().into();
        }
        let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
        let size = file.metadata()?.len();
        (Box::new(file), size)
    };
    let template = if size > 0 { "{msg} {wide_bar} {bytes}/{total_bytes}" } else { "{msg} {bytes}" };
    let bar = ProgressBar::new(size).with_style(ProgressStyle::with_template(template)?).with_message("Importing");
    if std::io::stderr().is_terminal() {
        let (bar, start) = (bar.clone(), Instant::now());
        options.progress = Some(Arc::new(move |bytes| {
            if start.elapsed() > PROGRESS_DELAY {
                bar.set_position(bytes);
            }
        }));
    }
    let log = Log::read(reader, &options);
    bar.finish_and_clear();
    Ok((log?, options))
}

/// What importing some logs came to.
#[derive(Default)]
pub struct Batch {
    store: Option<Store>,
    pub runs: Vec<RunId>,
    pub failed: bool,
}

/// Reads the next log while the last one is being stored. A bad log does not stop the others.
pub fn import_all(
    db: &Path,
    logs: &[PathBuf],
    options: &ImportOptions,
    announce: impl Fn(&Imported, &ImportOptions),
) -> Result<Batch> {
    let existed = db.exists();
    // A wrong store should be refused before a long log is read.
    let mut batch =
        Batch { store: (existed && !logs.is_empty()).then(|| Store::open(db)).transpose()?, ..Batch::default() };
    let (sender, receiver) = mpsc::sync_channel(0);
    let (paths, template) = (logs.to_vec(), options.clone());
    std::thread::Builder::new()
        .spawn(move || paths.iter().all(|path| sender.send(read_log(path, &template)).is_ok()))?;

    let mut batch_mate = options.same_batch_as;
    for _ in logs {
        let (log, mut options) = match receiver.recv().context("the log could not be read")? {
            Ok(read) => read,
            Err(error) if matches!(error.downcast_ref(), Some(Error::Cancelled)) => return Err(error),
            Err(error) => {
                screen::error(format!("{error:#}"));
                batch.failed = true;
                continue;
            }
        };
        options.same_batch_as = batch_mate;
        let added = batch
            .store
            .take()
            .map_or_else(|| create_store(db, logs), Ok)
            .and_then(|mut store| Ok((store.add(log, &options)?, store)));
        let (imported, store) = added.inspect_err(|_| remove_if_empty(db, existed))?;
        batch.store = Some(store);
        for run in &imported {
            announce(run, &options);
            batch_mate = Some(run.run).filter(|_| run.outcome != Outcome::Unchanged).or(batch_mate);
            batch.runs.push(run.run);
        }
    }
    Ok(batch)
}

/// The store will hold the logs' source text, so it is no more readable than they are.
fn create_store(db: &Path, logs: &[PathBuf]) -> Result<Store> {
    let files: Option<Vec<_>> = logs.iter().map(|log| log.metadata().ok()).collect();
    let mut builder = tempfile::Builder::new();
    if let Some(permissions) = files.and_then(no_wider_than) {
        builder.permissions(permissions);
    }
    let folder = db.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let created = builder.prefix(".v8prof-").tempfile_in(folder).and_then(|file| Ok(file.persist_noclobber(db)?));
    // Another import may have been quicker.
    if let Err(cause) = created
        && !db.exists()
    {
        bail!("cannot create {}: {}", db.display(), cause.kind());
    }
    Ok(Store::open(db)?)
}

fn remove_if_empty(db: &Path, existed: bool) {
    let runs = || Store::open_read_only(db)?.runs(&RunChoice::All);
    if !existed && matches!(runs(), Err(Error::NotFound(_) | Error::NoStore { .. })) {
        std::fs::remove_file(db).ok();
    }
}

fn announce(imported: &Imported, options: &ImportOptions, db: &Path) {
    let (name, run, db) = (&options.name, imported.run, db.display());
    screen::tell(match imported.outcome {
        Outcome::Added => format!("Imported {name} into {db} as run {run}."),
        Outcome::Unchanged => format!("{name} is already in {db} as run {run}; nothing was added."),
        Outcome::Replaced => format!("Replaced run {run} in {db}: {name} was imported before with other options."),
        Outcome::Grown => format!("Replaced run {run} in {db}: {name} has grown since it was imported."),
    });
    warn_of_notes(imported, name);
}

pub fn warn_of_notes(imported: &Imported, name: &str) {
    for note in imported.notes.iter().filter(|note| note.kind.is_damage() || note.kind == NoteKind::TurboFile) {
        let line = note.first_line.map_or_else(String::new, |line| format!(", line {line}"));
        screen::warn(format!("{name}{line}: {}", note.message));
    }
}

impl Batch {
    /// The overview of the busiest run.
    pub fn overview(&mut self, db: &Path) -> Result<Option<Page>> {
        let Some(store) = self.store.as_mut().filter(|_| !self.runs.is_empty()) else { return Ok(None) };
        let mut selection = Selection::default();
        let newest = store.runs(&RunChoice::Newest)?[0];
        if !self.runs.contains(&newest) {
            let busiest = store.runs(&RunChoice::All)?.into_iter().find(|run| self.runs.contains(run));
            selection.run = RunChoice::Id(busiest.unwrap_or(newest));
        }
        let (scope, mut page) = (store.select(&selection)?, Page::new());
        mention_other_runs(&scope, false)?;
        screen::tell("");
        overview::draw(&mut page, &scope, db, None)?;
        Ok(Some(page))
    }
}

//! Imports several logs at once, for `import` and `record`.

use std::fs::File;
use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use v8prof::{Error, ImportOptions, Imported, Log, NoteKind, Outcome, RunChoice, RunId, Selection, Store};

use super::args::mention_other_runs;
use super::new_store::{NewStore, remove_if_empty};
use super::overview;
use super::screen::{self, Page};

/// A quicker import needs no progress bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(200);

pub fn read_log(path: &Path, options: &ImportOptions) -> Result<Log> {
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
    Ok(log?)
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
    announce: impl Fn(&Imported, &str),
) -> Result<Batch> {
    let (sender, receiver) = mpsc::sync_channel(0);
    let (paths, options) = (logs.to_vec(), options.clone());
    std::thread::Builder::new()
        .spawn(move || paths.iter().all(|path| sender.send(read_log(path, &options)).is_ok()))?;

    // Both overlap with the reading. Only a pipe may never end, and leave the new store lying about.
    let existed = db.exists();
    let mut batch =
        Batch { store: (existed && !logs.is_empty()).then(|| Store::open(db)).transpose()?, ..Batch::default() };
    let mut prepared =
        (!existed && logs.iter().all(|log| log.is_file())).then(|| NewStore::prepare(db, logs)).transpose()?;

    let mut batch_mate = None;
    for _ in logs {
        let log = match receiver.recv().context("the log could not be read")? {
            Ok(log) => log,
            Err(error) if matches!(error.downcast_ref(), Some(Error::Cancelled)) => return Err(error),
            Err(error) => {
                screen::error(format!("{error:#}"));
                batch.failed = true;
                continue;
            }
        };
        let mut store = match batch.store.take() {
            Some(store) => store,
            None => prepared.take().map_or_else(|| NewStore::prepare(db, logs), Ok)?.publish(db)?,
        };
        let name = log.name().to_owned();
        let imported = match store.add(log, batch_mate) {
            Err(error) if !existed && batch.runs.is_empty() => {
                drop(store);
                remove_if_empty(db);
                return Err(error.into());
            }
            imported => imported?,
        };
        for run in imported {
            announce(&run, &name);
            if run.outcome != Outcome::Unchanged {
                batch_mate = Some(run.run);
            }
            batch.runs.push(run.run);
        }
        batch.store = Some(store);
    }
    Ok(batch)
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
        overview::draw(&mut page, &scope, db, overview::DEFAULT_FUNCTIONS)?;
        Ok(Some(page))
    }
}

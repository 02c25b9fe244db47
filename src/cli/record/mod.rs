//! `record`.

mod preflight;
mod shim;
mod stragglers;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use v8prof::record::{RecordOptions, Recording, TurboTrace};
use v8prof::{Error, ImportOptions};

use super::batch::{Batch, import_all, warn_of_notes};
use super::import::ImportArgs;
use super::signals::{Ending, Supervisor};
use super::{exit, interrupt, screen};
pub use shim::become_command;

const SCRIPT_EXTENSIONS: [&str; 6] = ["js", "cjs", "mjs", "ts", "cts", "mts"];

/// Run a command under the profiler, import every log that it wrote, and show the overview
#[derive(Args)]
#[command(after_help = "Example:\n  v8prof record -- node app.js\n  v8prof record --label main --repeat 3 -- npm test")]
pub struct Record {
    /// The command and its arguments, after `--`
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    #[command(flatten)]
    settings: ImportArgs,
    /// Also log inline caches, to find megamorphic property accesses
    #[arg(long)]
    ics: bool,
    /// Also write Turbolizer files for functions of this name (`*` for all), beside the store
    #[arg(long, value_name = "FILTER")]
    turbo: Option<String>,
    /// Sample this often, in microseconds [default: 1000]
    #[arg(long, value_name = "US", value_parser = clap::value_parser!(u32).range(1..=i32::MAX.into()))]
    interval: Option<u32>,
    /// Run the command this many times, so that diff can tell change from noise
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Keep the logs in this folder
    #[arg(long, value_name = "DIR")]
    keep_logs: Option<PathBuf>,
}

impl Record {
    pub fn run(self, db: &Path) -> Result<ExitCode> {
        preflight::check_store(db)?;
        if let Some(folder) = &self.keep_logs {
            create_folder(folder)?;
        }
        if self.repeat > 1 && preflight::stdin_is_redirected() {
            screen::warn("all repeats share one stdin; if the program reads it, use `-- sh -c 'node app.js < FILE'`");
        }
        Ok(self.record_series(db)?.pass_on())
    }

    /// Records every repeat, and shows the overview of the last.
    fn record_series(&self, db: &Path) -> Result<Ending> {
        let mut supervisor = Supervisor::install().context("cannot listen for signals")?;
        let mut batch = Batch::default();
        let mut ending = Ending::default();
        for _ in 0..self.repeat {
            let key = format!("{}-{}", chrono::Utc::now().format("%Y%m%dT%H%M%S%.3fZ"), std::process::id());
            let options = self.record_options(db, &key)?;
            let recording = Recording::new(&options)?;
            let mut command = recording.command(&self.command[0], &self.command[1..])?;
            let started = supervisor.run(&mut command);
            let Some(ended) = started.map_err(|cause| self.cannot_run(cause))? else {
                screen::error(Error::Cancelled);
                return Ok(Ending { code: exit::INTERRUPTED.into(), was_signalled: true });
            };
            ending = ended;
            match self.import(db, recording, ending, &self.import_options(key, &options)) {
                Ok(imported) => batch = imported,
                Err(error) if ending.code != 0 => screen::error(format!("{error:#}")),
                Err(error) => return Err(error),
            }
            if let Some(turbo) = &options.turbo {
                announce_turbo_files(turbo);
            }
            if ending.code != 0 || ending.was_signalled {
                break;
            }
        }
        if !interrupt::is_raised()
            && let Some(page) = batch.overview(db)?
        {
            // The program's exit code matters more than a closed stderr.
            anstream::stderr().write_all(page.text.as_bytes()).ok();
            if let Some(failure) = self.failure(ending) {
                screen::warn(failure);
            }
        }
        Ok(ending)
    }

    /// A server that was told to stop has not failed.
    fn failure(&self, Ending { code, was_signalled }: Ending) -> Option<String> {
        (code != 0 && !was_signalled).then(|| format!("{} failed with exit code {code}", self.command[0].display()))
    }

    fn cannot_run(&self, cause: std::io::Error) -> anyhow::Error {
        let program = Path::new(&self.command[0]);
        let is_script = SCRIPT_EXTENSIONS.iter().any(|extension| program.extension() == Some(extension.as_ref()));
        let way_out = if is_script { "; give the whole command, as in `v8prof record -- node app.js`" } else { "" };
        anyhow!("cannot run {}: {cause}{way_out}", program.display())
    }

    fn record_options(&self, db: &Path, key: &str) -> Result<RecordOptions> {
        let mut options = RecordOptions::default();
        options.ics = self.ics;
        options.interval_us = self.interval;
        options.shim = std::env::current_exe().ok();
        if let Some(filter) = &self.turbo {
            let parent = self.keep_logs.clone().unwrap_or_else(|| db.with_extension("turbo"));
            let folder = std::path::absolute(parent.join(format!("turbo-{key}")))?;
            create_folder(&folder)?;
            options.turbo = Some(TurboTrace { filter: filter.clone(), folder });
        }
        Ok(options)
    }

    fn import_options(&self, key: String, recorded: &RecordOptions) -> ImportOptions {
        let mut options = self.settings.options();
        options.deopts_logged = true;
        options.trusted = true;
        options.recording = Some(key);
        options.turbo_folder = recorded.turbo.as_ref().map(|turbo| turbo.folder.clone());
        // The preload names Node's isolates; any other is called after the command. An argument may be
        // program text, as in `deno eval`.
        let words = if options.no_source { &self.command[..1] } else { &self.command };
        let names = words.iter().map(|word| Path::new(word).file_name().unwrap_or(word).to_string_lossy());
        options.name = names.collect::<Vec<_>>().join(" ");
        options
    }

    /// Imports the recording's logs. If that fails or is interrupted, they stay where they are.
    fn import(&self, db: &Path, recording: Recording, ending: Ending, options: &ImportOptions) -> Result<Batch> {
        stragglers::wait_for_writers(&recording.logs()?);
        let paths: Vec<_> = recording.logs()?.into_iter().map(|log| log.path).collect();
        if paths.is_empty() {
            if let Some(failure) = self.failure(ending) {
                bail!("{failure}, and wrote no V8 log");
            }
            bail!(
                "{} wrote no V8 log: it ran no JavaScript in Node or Deno, or started Node by a path of its own; \
                 try `v8prof record -- node SCRIPT`",
                self.command[0].display()
            );
        }
        let kept = format!("the logs are kept in {}", recording.folder().display());
        let interrupted = format!("the import was interrupted, so {kept}");
        interrupt::set_last_words(Some(interrupted.clone()));
        let imported = self.keep(&paths).and_then(|()| {
            if interrupt::is_raised() {
                bail!(Error::Cancelled);
            }
            import_all(db, &paths, options, |run, _| warn_of_notes(run, &format!("run {}", run.run)))
        });
        interrupt::set_last_words(None);
        let error = match imported {
            Ok(batch) if !batch.failed => {
                screen::tell(format!(
                    "Recorded {} in {}.",
                    screen::run_ids(&batch.runs),
                    std::path::absolute(db)?.display()
                ));
                return Ok(batch);
            }
            _ if interrupt::is_raised() => anyhow!(interrupted),
            Ok(_) => anyhow!("the import failed, so {kept}"),
            Err(error) => error.context(format!("the import failed, so {kept}")),
        };
        recording.keep();
        Err(error)
    }

    fn keep(&self, logs: &[PathBuf]) -> Result<()> {
        let Some(folder) = &self.keep_logs else { return Ok(()) };
        for log in logs {
            let target = folder.join(log.file_name().unwrap_or_default());
            std::fs::copy(log, &target).with_context(|| format!("cannot write {}", target.display()))?;
        }
        screen::tell(format!("The logs are in {}.", folder.display()));
        Ok(())
    }
}

fn announce_turbo_files(TurboTrace { filter, folder }: &TurboTrace) {
    // Only an empty folder can be removed this way.
    if std::fs::remove_dir(folder).is_ok() {
        screen::warn(format!("V8 wrote no Turbolizer files: TurboFan compiled no function that matches \"{filter}\""));
    } else {
        screen::tell(format!("The Turbolizer files are in {}.", screen::location(folder.to_str(), None, None)));
    }
}

fn create_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}

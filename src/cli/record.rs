//! `record`.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use clap::Args;
use v8prof::Store;
use v8prof::record::{RecordOptions, Recording};

use super::batch::{Batch, import_all, warn_of_notes};
use super::import::ImportArgs;
use super::{interrupt, screen, signals};

/// How long to wait for children that are still shutting down when the command has ended.
const STRAGGLER_TIMEOUT: Duration = Duration::from_secs(2);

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
        // Whatever can be refused is refused before the program runs.
        if db.exists() {
            Store::open(db)?;
        }
        self.keep_logs.iter().try_for_each(|folder| create_folder(folder))?;
        if self.repeat > 1 && stdin_is_redirected() {
            screen::warn("all repeats share one stdin; if the program reads it, use `-- sh -c 'node app.js < FILE'`");
        }

        let (mut batch, mut code) = (Batch::default(), 0);
        for _ in 0..self.repeat {
            let key = format!("{}-{}", chrono::Utc::now().format("%Y%m%dT%H%M%S%.3fZ"), std::process::id());
            let mut options = RecordOptions::default();
            (options.ics, options.interval_us, options.shim) = (self.ics, self.interval, std::env::current_exe().ok());
            if let Some(filter) = &self.turbo {
                let parent = self.keep_logs.clone().unwrap_or_else(|| db.with_extension("turbo"));
                let folder = std::path::absolute(parent.join(format!("turbo-{key}")))?;
                create_folder(&folder)?;
                options.turbo = Some((filter.clone(), folder));
            }
            let recording = Recording::new(&options)?;
            let mut command = recording.command(&self.command[0], &self.command[1..])?;
            interrupt::hold(true);
            let ending =
                signals::run(&mut command).with_context(|| format!("cannot run {}", self.command[0].display()))?;
            code = ending.code;
            match self.import(db, recording, key, options.turbo.as_ref().map(|turbo| turbo.1.clone())) {
                Ok(imported) => batch = imported,
                Err(error) if code != 0 => screen::error(format!("{error:#}")),
                Err(error) => return Err(error),
            }
            options.turbo.iter().for_each(|(filter, folder)| announce_turbo_files(filter, folder));
            if code != 0 || ending.was_signalled {
                break;
            }
        }
        if let Some(page) = batch.overview(db)? {
            // The program's exit code matters more than a closed stderr.
            anstream::stderr().write_all(page.text.as_bytes()).ok();
        }
        Ok(ExitCode::from(code))
    }

    fn import(&self, db: &Path, recording: Recording, key: String, turbo_folder: Option<PathBuf>) -> Result<Batch> {
        let (logs, start) = (recording.logs()?, Instant::now());
        while logs.iter().filter_map(|log| log.pid).any(signals::is_running) && start.elapsed() < STRAGGLER_TIMEOUT {
            std::thread::sleep(Duration::from_millis(20));
        }
        interrupt::hold(false);
        let paths: Vec<_> = recording.logs()?.into_iter().map(|log| log.path).collect();
        if paths.is_empty() {
            bail!(
                "{} wrote no V8 log: it ran no JavaScript in Node or Deno, or started Node by a path of its own; \
                 try `v8prof record -- node SCRIPT`",
                self.command[0].display()
            );
        }
        let mut options = self.settings.options();
        (options.deopts_logged, options.recording, options.turbo_folder) = (true, Some(key), turbo_folder);
        // The preload names Node's isolates; any other is called after the command.
        options.name = self
            .command
            .iter()
            .map(|word| Path::new(word).file_name().unwrap_or(word).to_string_lossy())
            .collect::<Vec<_>>()
            .join(" ");
        let imported = self
            .keep(&paths)
            .and_then(|()| import_all(db, &paths, &options, |run, _| warn_of_notes(run, &format!("run {}", run.run))));
        match imported {
            Ok(batch) if !batch.failed => {
                let ids: Vec<_> = batch.runs.iter().map(ToString::to_string).collect();
                screen::tell(format!("Recorded run {} in {}.", ids.join(", "), std::path::absolute(db)?.display()));
                Ok(batch)
            }
            failure => {
                let kept = format!("the import failed, so the logs are kept in {}", recording.keep().display());
                Err(failure.err().map_or_else(|| anyhow::anyhow!(kept.clone()), |error| error.context(kept.clone())))
            }
        }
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

/// Whether stdin is a pipe or a file, which the first repeat may use up.
#[cfg(unix)]
fn stdin_is_redirected() -> bool {
    use std::os::fd::AsFd;
    use std::os::unix::fs::FileTypeExt;
    let metadata = std::io::stdin().as_fd().try_clone_to_owned().and_then(|fd| std::fs::File::from(fd).metadata());
    metadata.is_ok_and(|metadata| metadata.is_file() || metadata.file_type().is_fifo())
}

#[cfg(not(unix))]
fn stdin_is_redirected() -> bool {
    false
}

fn announce_turbo_files(filter: &str, folder: &Path) {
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

/// Ends the shim's life as the real Node.
pub fn become_command(mut node: Command) -> Result<ExitCode> {
    #[cfg(unix)]
    let ending: std::io::Result<signals::Ending> = Err(std::os::unix::process::CommandExt::exec(&mut node));
    #[cfg(not(unix))]
    let ending = signals::run(&mut node);
    Ok(ending.with_context(|| format!("cannot run {}", node.get_program().display()))?.code.into())
}

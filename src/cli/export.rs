//! `export`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use v8prof::export::{self, Sheet};
use v8prof::output::{self, Format};
use v8prof::{Scope, Store};

use super::args::{CsvArgs, SelectionArgs, mention_other_runs};
use super::destination::Destination;
use super::exit::usage;
use super::screen;

/// Write a run as a page, a picture, spreadsheets or another profiler's format
#[derive(Args)]
#[command(after_help = "Example:\n  v8prof export html -o profile.html\n  v8prof export csv --run all -o reports")]
pub struct Export {
    /// What to write
    #[arg(value_enum)]
    format: ExportFormat,
    /// The file, or for csv and parquet the folder [default: stdout]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// For flamegraph and folded: start from the functions that were running
    #[arg(long)]
    bottom_up: bool,
    /// For html: leave the source excerpts out
    #[arg(long)]
    no_source: bool,
    #[command(flatten)]
    csv: CsvArgs,
    #[command(flatten)]
    selection: SelectionArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ExportFormat {
    /// One page with everything, which works offline
    Html,
    /// An interactive SVG
    #[cfg(feature = "flamegraph")]
    Flamegraph,
    /// Stacks as text, for other flame graph tools
    Folded,
    /// A folder with a file for each report and table
    Csv,
    /// A workbook with a sheet for each report
    #[cfg(feature = "xlsx")]
    Xlsx,
    /// A folder of reports and tables, partitioned by run
    #[cfg(feature = "parquet")]
    Parquet,
    /// For `go tool pprof` and continuous-profiling servers
    #[cfg(feature = "pprof")]
    Pprof,
    /// For speedscope
    Speedscope,
    /// For Chrome DevTools and VS Code
    Cpuprofile,
}

impl Export {
    pub fn run(self, db: &Path) -> Result<()> {
        let name = self.format.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
        if self.bottom_up && !matches!(&*name, "flamegraph" | "folded") {
            return Err(usage("--bottom-up applies only to flamegraph and folded"));
        }
        if self.no_source && self.format != ExportFormat::Html {
            return Err(usage("--no-source applies only to html; no other export has source text"));
        }
        self.csv.options(if self.format == ExportFormat::Csv { Format::Csv } else { Format::Json })?;
        let mut store = super::open(db)?;
        let selection = self.selection.ticks();
        mention_other_runs(&store.select(&selection)?, !matches!(&*name, "csv" | "xlsx" | "parquet"))?;

        let mut to_file = |write: &dyn Fn(&Scope<'_>, &mut Destination) -> v8prof::Result<()>| {
            self.write_file(db, |out| write(&store.select(&selection)?, out))
        };
        match self.format {
            ExportFormat::Folded => to_file(&|scope, out| export::folded(scope, self.bottom_up, out)),
            ExportFormat::Speedscope => to_file(&|scope, out| export::speedscope(scope, out)),
            ExportFormat::Cpuprofile => to_file(&|scope, out| export::cpuprofile(scope, out)),
            #[cfg(feature = "flamegraph")]
            ExportFormat::Flamegraph => to_file(&|scope, out| export::flamegraph(scope, self.bottom_up, out)),
            #[cfg(feature = "pprof")]
            ExportFormat::Pprof => to_file(&|scope, out| export::pprof(scope, out)),
            #[cfg(feature = "xlsx")]
            ExportFormat::Xlsx => to_file(&|scope, out| {
                selectable(scope);
                export::xlsx(scope, out)
            }),
            #[cfg(feature = "parquet")]
            ExportFormat::Parquet => self.write_parquet(&mut store, db),
            ExportFormat::Html => self.write_file(db, |out| export::html(&mut store, &selection, !self.no_source, out)),
            ExportFormat::Csv => self.write_csv(&mut store, db),
        }?;
        self.output
            .iter()
            .filter(|path| *path != Path::new("-"))
            .for_each(|path| screen::tell(format!("Wrote {}.", path.display())));
        Ok(())
    }

    fn write_file(&self, db: &Path, write: impl FnOnce(&mut Destination) -> v8prof::Result<()>) -> Result<()> {
        let mut out = Destination::open(self.output.as_deref(), &[db])?;
        if self.format != ExportFormat::Folded {
            out.refuse_terminal()?;
        }
        write(&mut out)?;
        out.commit()
    }

    fn file_in_folder(&self, parts: &[&str], db: &Path) -> Result<Destination> {
        let Some(root) = self.output.as_ref().filter(|path| *path != Path::new("-")) else {
            return Err(usage(
                "this export is a folder of files; name it with -o DIR, or write one with `report VIEW --format csv`",
            ));
        };
        let path = parts.iter().fold(root.clone(), |path, part| path.join(part));
        let folder = path.parent().unwrap_or(root);
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create the folder {}", folder.display()))?;
        Destination::open(Some(&path), &[db])
    }

    fn write_csv(&self, store: &mut Store, db: &Path) -> Result<()> {
        let scope = store.select(&self.selection.ticks())?;
        for sheet in selectable(&scope) {
            let mut out = self.file_in_folder(&[&format!("{}.csv", sheet.relation.name)], db)?;
            sheet.write(&scope, &mut *output::writer(&mut out, &self.csv.options(Format::Csv)?))?;
            out.commit()?;
        }
        Ok(())
    }

    #[cfg(feature = "parquet")]
    fn write_parquet(&self, store: &mut Store, db: &Path) -> Result<()> {
        #[derive(serde::Deserialize)]
        struct Key {
            digest: String,
        }

        let selection = self.selection.ticks();
        if selection.is_partial() {
            return Err(usage("only --run can apply to parquet, whose run key stands for a whole run"));
        }
        let runs = store.select(&selection)?.runs().to_vec();
        for run in runs {
            let scope = store.select(&run.into())?;
            let keys: Vec<Key> = scope.query("SELECT digest FROM runs WHERE id = ?1", &[])?;
            // The store may be anyone's, and this becomes part of a path.
            let key: String =
                keys.iter().flat_map(|key| key.digest.chars()).filter(char::is_ascii_alphanumeric).collect();
            for sheet in export::sheets(&scope) {
                let mut out =
                    self.file_in_folder(&[sheet.relation.name, &format!("run_key={key}"), "data.parquet"], db)?;
                export::parquet(&scope, sheet, &mut out)?;
                out.commit()?;
            }
        }
        Ok(())
    }
}

/// The sheets that the filters can apply to. Says which reports that leaves out.
fn selectable(scope: &Scope<'_>) -> Vec<Sheet> {
    let (sheets, others): (Vec<_>, Vec<_>) = export::sheets(scope).into_iter().partition(|sheet| sheet.is_selectable);
    if !others.is_empty() {
        let views = others.iter().filter(|sheet| !sheet.is_table).map(|sheet| sheet.relation.name);
        let names: Vec<_> = ["the raw tables"].into_iter().chain(views).collect();
        screen::tell(format!("Left out, since the filters cannot apply to them: {}.", names.join(", ")));
    }
    sheets
}

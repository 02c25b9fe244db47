//! `export`.

mod folder;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};
use v8prof::Scope;
use v8prof::export::{self, FlameOptions, HtmlOptions};
use v8prof::output::Format;

use super::args::{CsvArgs, SelectionArgs, mention_other_runs};
use super::destination::Destination;
use super::exit::usage;
use super::screen;
use folder::Folder;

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

impl ExportFormat {
    fn is_flame(self) -> bool {
        match self {
            Self::Folded => true,
            #[cfg(feature = "flamegraph")]
            Self::Flamegraph => true,
            _ => false,
        }
    }

    /// Whether it holds the rows of views, for any number of runs.
    fn has_sheets(self) -> bool {
        match self {
            Self::Csv => true,
            #[cfg(feature = "xlsx")]
            Self::Xlsx => true,
            #[cfg(feature = "parquet")]
            Self::Parquet => true,
            _ => false,
        }
    }
}

impl Export {
    pub fn run(self, db: &Path) -> Result<()> {
        self.check_flags()?;
        let mut store = super::open(db)?;
        let selection = if self.format.has_sheets() { self.selection.rows() } else { self.selection.ticks() };
        mention_other_runs(&store.select(&selection)?, !self.format.has_sheets())?;

        let mut flame = FlameOptions::default();
        flame.bottom_up = self.bottom_up;
        let mut html = HtmlOptions::default();
        html.no_source = self.no_source;
        let mut to_file = |write: &dyn Fn(&Scope<'_>, &mut Destination) -> v8prof::Result<()>| {
            self.write_file(db, |out| write(&store.select(&selection)?, out))
        };
        match self.format {
            ExportFormat::Html => self.write_file(db, |out| export::html(&mut store, &selection, &html, out)),
            #[cfg(feature = "flamegraph")]
            ExportFormat::Flamegraph => to_file(&|scope, out| export::flamegraph(scope, &flame, out)),
            ExportFormat::Folded => to_file(&|scope, out| export::folded(scope, &flame, out)),
            ExportFormat::Csv => {
                Folder::new(self.path(), db)?.write_csv(&store.select(&selection)?, &self.csv.options(Format::Csv)?)
            }
            #[cfg(feature = "xlsx")]
            ExportFormat::Xlsx => to_file(&|scope, out| export::xlsx(scope, out)),
            #[cfg(feature = "parquet")]
            ExportFormat::Parquet => Folder::new(self.path(), db)?.write_parquet(&mut store, &selection),
            #[cfg(feature = "pprof")]
            ExportFormat::Pprof => to_file(&|scope, out| export::pprof(scope, out)),
            ExportFormat::Speedscope => to_file(&|scope, out| export::speedscope(scope, out)),
            ExportFormat::Cpuprofile => to_file(&|scope, out| export::cpuprofile(scope, out)),
        }?;
        if self.format.has_sheets() {
            mention_sheets_left_out(&store.select(&selection)?);
        }
        if let Some(path) = self.path() {
            screen::tell(format!("Wrote {}{}.", if path.is_dir() { "the folder " } else { "" }, path.display()));
        }
        Ok(())
    }

    fn check_flags(&self) -> Result<()> {
        if self.bottom_up && !self.format.is_flame() {
            return Err(usage("--bottom-up applies only to flamegraph and folded"));
        }
        if self.no_source && self.format != ExportFormat::Html {
            return Err(usage("--no-source applies only to html; no other export has source text"));
        }
        if self.format != ExportFormat::Csv {
            // Asked about any other format, the CSV flags refuse themselves.
            self.csv.options(Format::Json)?;
        }
        Ok(())
    }

    /// `None` for stdout.
    fn path(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != Path::new("-"))
    }

    fn write_file(&self, db: &Path, write: impl FnOnce(&mut Destination) -> v8prof::Result<()>) -> Result<()> {
        let mut out = Destination::open(self.path(), &[db])?;
        if self.format != ExportFormat::Folded {
            out.refuse_terminal()?;
        }
        write(&mut out)?;
        out.commit()
    }
}

fn mention_sheets_left_out(scope: &Scope<'_>) {
    let left_out: Vec<_> = export::sheets().filter(|sheet| !sheet.fits(scope)).collect();
    if !left_out.is_empty() {
        let views = left_out.iter().filter(|sheet| !sheet.is_table()).map(|sheet| sheet.name());
        let names: Vec<_> = ["the raw tables"].into_iter().chain(views).collect();
        screen::tell(format!("Left out, since the filters cannot apply to them: {}.", names.join(", ")));
    }
}

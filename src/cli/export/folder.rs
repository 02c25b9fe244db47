//! The exports that are a folder of files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use v8prof::Scope;
use v8prof::export::{self, Sheet};
use v8prof::output::{self, OutputOptions};

use crate::cli::destination::Destination;
use crate::cli::exit::usage;

pub struct Folder<'a> {
    root: &'a Path,
    db: &'a Path,
}

impl<'a> Folder<'a> {
    pub fn new(root: Option<&'a Path>, db: &'a Path) -> Result<Self> {
        let Some(root) = root else {
            return Err(usage(
                "this export is a folder of files; name it with -o DIR, or write one with `report VIEW --format csv`",
            ));
        };
        Ok(Self { root, db })
    }

    pub fn write_csv(&self, scope: &Scope<'_>, options: &OutputOptions) -> Result<()> {
        self.check_no_file_would_go_stale(scope)?;
        for sheet in export::sheets().filter(|sheet| sheet.fits(scope)) {
            let mut out = self.create(&self.csv_path(sheet))?;
            sheet.write(scope, &mut *output::writer(&mut out, options))?;
            out.commit()?;
        }
        Ok(())
    }

    #[cfg(feature = "parquet")]
    pub fn write_parquet(&self, store: &mut v8prof::Store, selection: &v8prof::Selection) -> Result<()> {
        if selection.is_partial() || selection.function.is_some() {
            return Err(usage("only --run can apply to parquet, whose run key stands for a whole run"));
        }
        let runs = store.select(selection)?.runs().to_vec();
        for run in runs {
            let scope = store.select(&run.into())?;
            let partition = format!("run_key={}", export::run_key(&scope)?);
            for sheet in export::sheets() {
                let mut out = self.create(&self.root.join(sheet.name()).join(&partition).join("data.parquet"))?;
                export::parquet(&scope, sheet, &mut out)?;
                out.commit()?;
            }
        }
        Ok(())
    }

    /// The file of a sheet that is left out would pass for a part of this export.
    fn check_no_file_would_go_stale(&self, scope: &Scope<'_>) -> Result<()> {
        let mut left_out = export::sheets().filter(|sheet| !sheet.fits(scope)).map(|sheet| self.csv_path(sheet));
        match left_out.find(|path| path.exists()) {
            Some(path) => Err(usage(format!(
                "will not mix two selections: {} is already there, and these filters cannot apply to it; \
                 choose another -o, or empty the folder",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    fn csv_path(&self, sheet: Sheet) -> PathBuf {
        self.root.join(format!("{}.csv", sheet.name()))
    }

    fn create(&self, path: &Path) -> Result<Destination> {
        let folder = path.parent().unwrap_or(self.root);
        std::fs::create_dir_all(folder).with_context(|| format!("cannot create the folder {}", folder.display()))?;
        Destination::open(Some(path), &[self.db])
    }
}

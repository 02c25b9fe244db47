//! The reports and tables that make up a folder of CSV or Parquet files, or a workbook.

use crate::catalog::{self, Relation};
use crate::error::{Error, Result};
use crate::report::Scope;
use crate::value::RowSink;

/// A view or table to be exported.
#[derive(Clone, Copy, Debug)]
pub struct Sheet {
    pub(super) relation: &'static Relation,
    is_table: bool,
}

/// Every report of single runs, then every table but the source text.
pub fn sheets() -> impl Iterator<Item = Sheet> {
    let views = catalog::views().iter().filter(|view| view.name != "function_diff");
    let tables = catalog::tables().iter().filter(|table| table.name != "sources");
    let views = views.map(|relation| Sheet { relation, is_table: false });
    views.chain(tables.map(|relation| Sheet { relation, is_table: true }))
}

impl Sheet {
    /// Its name in SQL.
    pub fn name(self) -> &'static str {
        self.relation.name
    }

    /// Whether it is a table rather than a report.
    pub fn is_table(self) -> bool {
        self.is_table
    }

    /// Whether the scope's filters can apply to it. None can to a table.
    pub fn fits(self, scope: &Scope<'_>) -> bool {
        match self.is_table {
            true => !scope.selection().is_partial() && scope.selection().function.is_none(),
            false => scope.unfit_filter(self.relation).is_none(),
        }
    }

    /// Streams its rows for the scope's runs. It is an error if it does not [fit](Self::fits).
    pub fn write(self, scope: &Scope<'_>, sink: &mut dyn RowSink) -> Result<()> {
        let name = self.name();
        if !self.is_table {
            return scope.write_view(name, None, sink);
        }
        if !self.fits(scope) {
            return Err(Error::Usage(format!("only --run can apply to the table {name}; leave the other filters out")));
        }
        let runs = scope.run_list();
        let rows = match name {
            "runs" => format!("runs AS t WHERE id IN ({runs})"),
            "stacks" => format!(
                "runs AS r CROSS JOIN stacks AS t ON t.id BETWEEN first_stack_id AND last_stack_id
                 WHERE r.id IN ({runs})"
            ),
            "inlinings" => {
                format!("code_objects AS c JOIN inlinings AS t ON t.code_id = c.id WHERE c.run_id IN ({runs})")
            }
            "deopt_frames" => {
                format!("deopts AS d JOIN deopt_frames AS t ON t.deopt_id = d.id WHERE d.run_id IN ({runs})")
            }
            _ => format!("{name} AS t WHERE run_id IN ({runs})"),
        };
        let columns: Vec<_> = self.relation.columns.iter().map(|column| format!("t.{}", column.name)).collect();
        scope.stream(&format!("SELECT {} FROM {rows}", columns.join(", ")), &[], sink)
    }
}

/// Writes a workbook with a sheet for each report that the selection can apply to.
#[cfg(feature = "xlsx")]
pub fn xlsx(scope: &Scope<'_>, mut out: impl std::io::Write) -> Result<()> {
    use crate::output::xlsx::{SheetWriter, io_error};

    let mut workbook = rust_xlsxwriter::Workbook::new();
    for sheet in sheets().filter(|sheet| !sheet.is_table && sheet.fits(scope)) {
        sheet.write(scope, &mut SheetWriter::within(&mut workbook, sheet.name()))?;
    }
    Ok(out.write_all(&workbook.save_to_buffer().map_err(io_error)?)?)
}

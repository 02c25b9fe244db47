//! A function's source, with its ticks, deopts and megamorphic sites beside the lines.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use serde::Serialize;

use super::Scope;
use super::rows::{DeoptSite, FunctionTicks, IcSite, LineTicks};
use crate::error::Result;
use crate::source_text::SourceText;

/// A function up to this long is shown whole; of a longer one, the lines that matter.
const WHOLE_LINES: u32 = 30;
const MAX_ANNOTATED_LINES: usize = 12;
const MAX_LINE_CHARACTERS: usize = 200;

/// A line of the explained function.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SourceLine {
    /// From 1.
    pub line: u32,
    /// The start of the line; `None` if the store has no source.
    pub text: Option<String>,
    /// Own ticks.
    pub ticks: u64,
    /// Deopts and megamorphic sites on it, in words.
    pub remarks: Vec<String>,
}

impl Scope<'_> {
    /// A function's last line and its script's text, which is read once however often it is asked for.
    fn source_of(&self, function_id: i64) -> Result<(Option<u32>, Option<Rc<SourceText>>)> {
        let sql = "SELECT f.end_line, s.source_id FROM functions AS f LEFT JOIN scripts AS s ON s.id = f.script_id WHERE f.id = ?";
        let row =
            self.store.connection.query_row(sql, [function_id], |row| Ok((row.get(0)?, row.get::<_, Option<i64>>(1)?)));
        let (last, source_id) = self.store.with_path(row)?;
        let text = match self.sources.borrow_mut().entry(source_id) {
            Entry::Occupied(entry) => entry.get().clone(),
            Entry::Vacant(entry) => {
                let text = self.store.column("SELECT text FROM sources WHERE id = ?", &[&source_id])?.pop();
                entry.insert(text.map(|text| Rc::new(SourceText::new(text)))).clone()
            }
        };
        Ok((last, text))
    }

    pub(super) fn annotated_source(&self, function: &FunctionTicks, deopts: &[DeoptSite]) -> Result<Vec<SourceLine>> {
        let (id, Some(first)) = (function.function_id, function.line) else { return Ok(Vec::new()) };
        let mut lines = BTreeMap::<u32, SourceLine>::new();
        for row in self.rows_of::<LineTicks>(id, "")?.iter().filter(|row| Some(&row.script) == function.script.as_ref())
        {
            lines.entry(row.line).or_default().ticks += row.ticks;
        }
        let deopts = deopts.iter().map(|site| {
            let reason = site.reason.as_deref().unwrap_or("no reason logged");
            (
                &site.script,
                site.line,
                format!("{}× {} deopt at column {}: {reason}", site.deopts, site.kind.as_str(), site.col.unwrap_or(1)),
            )
        });
        let caches: Vec<IcSite> = self.rows_of(id, "AND worst_state = 'megamorphic' ORDER BY col")?;
        let caches = caches.iter().map(|site| {
            // V8 gives up on a site for other reasons too.
            let shapes = if site.maps > 1 { format!(": {} shapes", site.maps) } else { String::new() };
            (&site.script, site.line, format!("megamorphic {} of {}{shapes}", site.kind, site.property))
        });
        for (_, line, remark) in deopts.chain(caches).filter(|remark| *remark.0 == function.script) {
            lines.entry(line.unwrap_or(first)).or_default().remarks.push(remark);
        }

        let mut ranked: Vec<_> =
            lines.iter().map(|(number, line)| (line.ticks, !line.remarks.is_empty(), *number)).collect();
        ranked.sort_unstable_by(|a, b| b.cmp(a));
        let hottest = ranked.iter().take(MAX_ANNOTATED_LINES);
        let notable: Vec<u32> =
            hottest.chain(ranked.iter().filter(|line| line.1).take(MAX_ANNOTATED_LINES)).map(|line| line.2).collect();
        let (last, text) = self.source_of(id)?;
        let shown: Vec<u32> = match (last, &text) {
            (Some(last), Some(_)) if last.saturating_sub(first) < WHOLE_LINES => {
                (first..=last).chain(notable).collect()
            }
            (_, Some(_)) => notable
                .iter()
                .flat_map(|line| line.saturating_sub(1).max(1)..=line.saturating_add(1))
                .chain([first])
                .collect(),
            (_, None) => notable,
        };
        let shown: std::collections::BTreeSet<u32> = shown.into_iter().collect();
        let annotate = |line: u32| {
            // In a minified file, the function is somewhere along a very long line.
            let skip = function
                .col
                .filter(|col| line == first && *col as usize > MAX_LINE_CHARACTERS / 2)
                .map_or(0, |col| col - 20);
            let excerpt = |text: &str| text.chars().skip(skip as usize).take(MAX_LINE_CHARACTERS).collect();
            SourceLine {
                line,
                text: text.as_ref().and_then(|text| text.line(line)).map(excerpt),
                ..lines.remove(&line).unwrap_or_default()
            }
        };
        Ok(shown.into_iter().map(annotate).collect())
    }
}

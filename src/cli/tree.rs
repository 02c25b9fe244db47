//! `tree`.

use std::path::Path;

use anyhow::Result;
use clap::Args;
use v8prof::output::Format;
use v8prof::output::text::{printable, shortened, width};
use v8prof::{RowSink, RunId, Scope, TreeOptions, TreeRow};

use super::args::{OutputArgs, SelectionArgs, mention_other_runs};
use super::destination::Destination;
use super::screen::{self, ACCENT, BOLD, DIM, PLAIN, Page};

const DEFAULT_MIN_PCT: f64 = 0.5;
const DEFAULT_BOTTOM_UP_DEPTH: usize = 6;
const DEFAULT_ROWS: usize = 100;
const COLUMNS: [&str; 11] = [
    "run_id",
    "depth",
    "function_id",
    "name",
    "script",
    "line",
    "col",
    "category",
    "total_ticks",
    "total_pct",
    "self_ticks",
];

/// Show the call tree
#[derive(Args)]
#[command(after_help = "Example:\n  v8prof tree --bottom-up --depth 4")]
pub struct Tree {
    /// Start from the functions that were running, and show who called them
    #[arg(long)]
    bottom_up: bool,
    /// Leave out nodes below this share of the ticks [default: 0.5 for a table, else 0]
    #[arg(long, value_name = "PCT")]
    min_pct: Option<f64>,
    /// Show this many levels [default: all, but 6 for a bottom-up table]
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    #[command(flatten)]
    selection: SelectionArgs,
    #[command(flatten)]
    output: OutputArgs,
}

struct Node {
    run: RunId,
    depth: usize,
    figures: String,
    name: String,
    location: String,
}

impl Node {
    fn of(row: TreeRow<'_>) -> Self {
        let self_ticks = if row.self_ticks > 0 { row.self_ticks.to_string() } else { String::new() };
        Self {
            run: row.run_id,
            depth: row.depth,
            figures: format!("{:5.1}% {:>8} {self_ticks:>7}  ", row.total_pct, row.total_ticks),
            name: printable(row.name).into(),
            location: screen::location(row.script, row.line, row.col),
        }
    }
}

impl Tree {
    pub fn run(self, db: &Path) -> Result<()> {
        let mut store = super::open(db)?;
        let scope = store.select(&self.selection.ticks())?;
        let is_table = self.output.format() == Format::Table;
        let is_cut = is_table && self.output.limit != Some(0);
        let mut options = TreeOptions::default();
        options.bottom_up = self.bottom_up;
        options.min_pct = self.min_pct.unwrap_or(if is_cut { DEFAULT_MIN_PCT } else { 0.0 });
        options.max_depth = self.depth.or((is_cut && self.bottom_up).then_some(DEFAULT_BOTTOM_UP_DEPTH));
        options.max_nodes = is_table.then(|| self.output.limit_or(DEFAULT_ROWS));
        match is_table {
            true => self.draw(&scope, &options, db)?,
            false => self.output.write(&[db], |sink| write_rows(&scope, &options, sink))?,
        }
        if let Some(reason) = scope.why_empty("function_ticks")? {
            screen::tell(reason);
        }
        mention_other_runs(&scope, false)
    }

    fn draw(&self, scope: &Scope<'_>, options: &TreeOptions, db: &Path) -> Result<()> {
        let destination = Destination::open(self.output.output.as_deref(), &[db])?;
        self.output.options(&destination)?;
        let mut nodes = Vec::new();
        let surplus = scope.tree(options, |row| {
            nodes.push(Node::of(row));
            Ok(true)
        })?;

        let mut page = destination.page();
        for nodes in nodes.chunk_by(|a, b| a.run == b.run) {
            let title = if self.bottom_up { "function, then its callers" } else { "function, then what it calls" };
            let run = if scope.runs().len() > 1 { format!(" (run {})", nodes[0].run) } else { String::new() };
            page.line(&[(BOLD, &format!(" total    ticks    self  {title}{run}"))]);
            draw_nodes(&mut page, nodes);
        }
        destination.write_page(&page)?;
        if options.min_pct > 0.0 || surplus > 0 {
            screen::tell("Only the heaviest nodes are shown; see --min-pct and --depth, or --limit 0.");
        }
        Ok(())
    }
}

/// By node: whether a sibling comes after it.
fn next_siblings(nodes: &[Node]) -> Vec<bool> {
    let mut has_next_sibling = vec![false; nodes.len()];
    let mut seen_at_depth = Vec::new();
    for (index, node) in nodes.iter().enumerate().rev() {
        seen_at_depth.resize(node.depth + 1, false);
        has_next_sibling[index] = seen_at_depth[node.depth];
        seen_at_depth[node.depth] = true;
    }
    has_next_sibling
}

/// Stacks run to hundreds of frames, so only a branch indents; an only child stays below its parent.
fn draw_nodes(page: &mut Page, nodes: &[Node]) {
    let has_next_sibling = next_siblings(nodes);
    let mut margins = vec![String::new()];
    for (index, node) in nodes.iter().enumerate() {
        margins.truncate(node.depth + 1);
        let is_first = index > 0 && nodes[index - 1].depth < node.depth;
        let (branch, below) = match (is_first, has_next_sibling[index]) {
            _ if node.depth == 0 => ("", ""),
            (true, false) => ("↳ ", ""),
            (_, true) => ("├ ", "│ "),
            (false, false) => ("└ ", "  "),
        };
        let margin = margins.last().cloned().unwrap_or_default();
        let lead = shortened(&format!("{margin}{branch}"), page.width / 3, true).into_owned();
        let room = page.width.saturating_sub(width(&node.figures) + width(&lead) + width(&node.name) + 2);
        let location =
            if room > 12 { format!("  {}", shortened(&printable(&node.location), room, true)) } else { String::new() };
        let style = if node.depth == 0 { BOLD } else { PLAIN };
        page.line(&[(ACCENT, &node.figures), (DIM, &lead), (style, &node.name), (DIM, &location)]);
        margins.push(margin + below);
    }
}

fn write_rows(scope: &Scope<'_>, options: &TreeOptions, sink: &mut dyn RowSink) -> Result<()> {
    sink.begin(&COLUMNS.map(String::from))?;
    scope.tree(options, |row| {
        Ok(sink.row(&[
            row.run_id.0.into(),
            row.depth.into(),
            row.function_id.into(),
            row.name.into(),
            row.script.into(),
            row.line.into(),
            row.col.into(),
            row.category.as_str().into(),
            row.total_ticks.into(),
            row.total_pct.into(),
            row.self_ticks.into(),
        ])?)
    })?;
    Ok(sink.finish()?)
}

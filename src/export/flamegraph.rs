//! Interactive SVG flame graphs, drawn by inferno.

use std::io::{self, Write};

use foldhash::HashMap;
use inferno::flamegraph::color::{BackgroundColor, Color, PaletteMap};
use inferno::flamegraph::{self, Direction, Options};

use super::flame::{Flame, KINDS, frame_label};
use crate::error::{Error, Result};
use crate::model::{Id, StackId};
use crate::output::text::printable;
use crate::report::{Scope, Selection};
use crate::samples::Forest;
use crate::store::Store;

const MAX_FRAMES: usize = 6000;
const MERGED: &str = "(too small to draw)";
/// inferno runs neighbours of one colour together, and unchanged frames and its search button are barely visible.
const STYLE: &str = r#"<style>
#frames rect { stroke: #fff; stroke-width: 0.4 }
#frames rect[fill="rgb(250,250,250)"] { fill: rgb(232,232,232) }
#search { opacity: 0.8 }
</style>"#;

/// Draws the main run, coloured by the kind of time.
pub fn flamegraph(scope: &Scope<'_>, bottom_up: bool, out: impl Write) -> Result<()> {
    let flame = Flame::of(scope, bottom_up, Some(MAX_FRAMES))?;
    // What the drawn children and the node itself do not account for was pruned.
    let mut pruned: Vec<u32> = flame.nodes.iter().map(|node| node.ticks - node.ending).collect();
    let (mut path, mut pruned_roots) = (Vec::new(), scope.samples()?.0.ticks.len() as u32);
    for (index, node) in flame.nodes.iter().enumerate() {
        path.truncate(node.depth);
        *path.last().map_or(&mut pruned_roots, |parent: &usize| &mut pruned[*parent]) -= node.ticks;
        path.push(index);
    }

    let mut palette = PaletteMap::default();
    let label = |node: &crate::samples::Merged<_>| {
        let name = frame_label(&flame.functions[node.key], true);
        format!("{} [{}]", name.strip_prefix("v8::internal::").unwrap_or(&name), KINDS[node.tint].0)
    };
    let named = flame.nodes.iter().map(|node| (label(node), KINDS[node.tint].1));
    for (name, [r, g, b]) in named.chain([MERGED, ""].map(|name| (name.into(), [232; 3]))) {
        palette.insert(name, Color { r, g, b });
    }
    let mut lines = Vec::from_iter((pruned_roots > 0).then(|| format!("{MERGED} {pruned_roots}")));
    let add = |index: usize, path: &str| {
        lines.extend(Some(flame.nodes[index].ending).filter(|ticks| *ticks > 0).map(|ticks| format!("{path} {ticks}")));
        lines.extend(Some(pruned[index]).filter(|ticks| *ticks > 0).map(|ticks| format!("{path};{MERGED} {ticks}")));
        Ok(())
    };
    flame.for_each_path(|node| label(node).into(), add)?;

    let label = scope.label_and_tick_us(scope.main_run())?.0;
    let mut options =
        base_options(format!("{}{}", printable(&label), if bottom_up { ", bottom-up" } else { "" }), "ticks");
    options.palette_map = Some(&mut palette);
    let legend = KINDS.iter().enumerate().filter(|(kind, _)| flame.nodes.iter().any(|node| node.tint == *kind));
    let why_empty = scope.why_empty("function_ticks")?.unwrap_or("No ticks match the selection.");
    draw(&lines, options, &legend.map(|entry| *entry.1).collect::<Vec<_>>(), why_empty, out)
}

/// Draws the mean time of the second selection, coloured by each frame's change from the first.
pub fn differential_flamegraph(store: &mut Store, sides: [&Selection; 2], out: impl Write) -> Result<()> {
    let (mut tree, mut labels, mut ids) = (Forest::default(), Vec::new(), HashMap::default());
    let mut own = Vec::<[f64; 2]>::new();
    for (side, selection) in sides.into_iter().enumerate() {
        let scope = store.select(selection)?;
        let sql = format!("SELECT count(DISTINCT recording) FROM runs WHERE id IN ({})", scope.run_list());
        let recordings: f64 = scope.store.column(&sql, &[])?.pop().unwrap_or(1.0);
        for run in scope.runs() {
            let (samples, weight) = (scope.load_samples(*run)?.0, scope.label_and_tick_us(*run)?.1 as f64 / recordings);
            // Without lines, so that an edit above a function does not make it another.
            let intern = |label: String| {
                *ids.entry(label.clone()).or_insert_with(|| (labels.len(), labels.push(label)).0 as u32)
            };
            let keys: Vec<u32> =
                scope.functions(*run)?.iter().map(|function| frame_label(function, false)).map(intern).collect();
            let places = samples.graft(&mut tree, |frame| Some(keys[frame.function]));
            own.resize(tree.nodes.len(), [0.0; 2]);
            samples.ticks.iter().filter_map(|tick| places[tick.stack]).for_each(|node| own[node][side] += weight);
        }
    }

    let mut totals = own.clone();
    for (index, parent) in tree.nodes.iter().enumerate().rev().filter_map(|(index, node)| Some((index, node.parent?))) {
        totals[parent] = [0, 1].map(|side| totals[parent][side] + totals[index][side]);
    }
    let mut weights: Vec<f64> = totals.iter().map(|total| total[0].max(total[1])).collect();
    let cut = if weights.len() > MAX_FRAMES {
        *weights.select_nth_unstable_by(MAX_FRAMES, |a, b| b.total_cmp(a)).1
    } else {
        0.0
    };
    let is_drawn = |node: StackId| totals[node][0].max(totals[node][1]) > cut;
    let mut lines = std::collections::BTreeMap::<(Option<StackId>, bool), [f64; 2]>::new();
    for (index, node) in tree.nodes.iter().enumerate().filter(|(_, node)| node.parent.is_none_or(is_drawn)) {
        let id = StackId::at(index);
        let (key, time) = if is_drawn(id) { ((Some(id), false), own[id]) } else { ((node.parent, true), totals[id]) };
        let sum = lines.entry(key).or_default();
        *sum = [sum[0] + time[0], sum[1] + time[1]];
    }
    let line = |((node, is_merged), [before, after]): ((Option<StackId>, bool), [f64; 2])| {
        let names = std::iter::successors(node, |node| tree.nodes[*node].parent)
            .map(|node| &*labels[tree.nodes[node].frame as usize]);
        let mut names: Vec<&str> = is_merged.then_some(MERGED).into_iter().chain(names).collect();
        names.reverse();
        (before + after > 0.0).then(|| format!("{} {before:.0} {after:.0}", names.join(";")))
    };
    let lines: Vec<String> = lines.into_iter().filter_map(line).collect();
    let legend = [("slower", [255, 110, 110]), ("unchanged", [232; 3]), ("faster", [110, 110, 255])];
    draw(
        &lines,
        base_options("Time after, and the change in self time".into(), "µs"),
        &legend,
        "Neither side has ticks.",
        out,
    )
}

fn base_options<'a>(title: String, unit: &str) -> Options<'a> {
    let mut options = Options::default();
    // The blank subtitle leaves room for the legend.
    (options.title, options.subtitle, options.count_name) = (title, Some(" ".into()), unit.into());
    (options.direction, options.min_width) = (Direction::Inverted, 0.0);
    options.bgcolors = Some(BackgroundColor::Flat(Color { r: 255, g: 255, b: 255 }));
    options.text_truncate_direction = flamegraph::TextTruncateDirection::Right;
    options
}

fn draw(
    lines: &[String],
    mut options: Options<'_>,
    legend: &[(&str, [u8; 3])],
    why_empty: &str,
    mut out: impl Write,
) -> Result<()> {
    if lines.is_empty() {
        let text = format!(r#"<text x="20" y="40" font-family="sans-serif" font-size="15">{why_empty}</text>"#);
        return Ok(writeln!(out, r#"<svg xmlns="http://www.w3.org/2000/svg" width="1000" height="70">{text}</svg>"#)?);
    }
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, lines.iter().map(String::as_str), &mut svg)
        .map_err(|cause| Error::Output(io::Error::other(cause)))?;
    let (picture, end) = svg.split_at(memchr::memmem::rfind(&svg, b"</svg>").unwrap_or(svg.len()));
    out.write_all(picture)?;
    out.write_all(STYLE.as_bytes())?;
    for (index, (name, [r, g, b])) in legend.iter().enumerate() {
        let x = 10 + 120 * index;
        write!(
            out,
            r#"<rect x="{x}" y="33" width="12" height="12" fill="rgb({r},{g},{b})"/><text x="{}" y="43">{name}</text>"#,
            x + 16
        )?;
    }
    Ok(out.write_all(end)?)
}

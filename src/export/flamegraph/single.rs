//! The flame graph of one run.

use std::io::{self, Write};

use inferno::flamegraph::color::{Color, PaletteMap};

use super::svg::Picture;
use super::{GREY, MAX_FRAMES, TOO_SMALL};
use crate::error::Result;
use crate::export::flame::{Flame, FlameOptions, TimeKind, frame_label};
use crate::model::FunctionId;
use crate::output::text::printable;
use crate::report::Scope;
use crate::samples::Merged;

/// Draws the main run, coloured by the kind of time.
pub fn flamegraph(scope: &Scope<'_>, options: &FlameOptions, out: impl Write) -> Result<()> {
    let (samples, _) = scope.samples()?;
    let flame = Flame::drawable(scope, options, MAX_FRAMES)?;
    let labels: Vec<String> = flame.nodes.iter().map(|node| label(&flame, node)).collect();
    let kinds = TimeKind::ALL.into_iter().filter(|kind| flame.nodes.iter().any(|node| node.tint == kind.tint()));
    let run = scope.run_info(scope.main_run())?;
    let picture = Picture {
        title: format!("{}{}", printable(&run.label), if options.bottom_up { ", bottom-up" } else { "" }),
        unit: "ticks",
        lines: folded_lines(&flame, &labels, samples.ticks.len() as u32)?,
        palette: Some(palette(&flame, &labels)),
        legend: kinds.map(|kind| (kind.name(), kind.colour())).collect(),
        why_empty: scope.why_empty("function_ticks")?.unwrap_or("No ticks match the selection."),
    };
    picture.draw(out)
}

/// inferno colours by name, so the kind is part of it.
fn label(flame: &Flame, node: &Merged<FunctionId>) -> String {
    let name = frame_label(&flame.functions[node.key]);
    format!("{} [{}]", name.strip_prefix("v8::internal::").unwrap_or(&name), TimeKind::ALL[node.tint].name())
}

fn palette(flame: &Flame, labels: &[String]) -> PaletteMap {
    let frames = flame.nodes.iter().zip(labels).map(|(node, label)| (&**label, TimeKind::ALL[node.tint].colour()));
    // The root has no name.
    let others = [(TOO_SMALL, GREY), ("", GREY)];
    let mut palette = PaletteMap::default();
    for (label, [r, g, b]) in frames.chain(others) {
        palette.insert(label, Color { r, g, b });
    }
    palette
}

fn folded_lines(flame: &Flame, labels: &[String], all_ticks: u32) -> io::Result<Vec<String>> {
    // What the drawn children and the node itself do not account for was pruned.
    let mut pruned: Vec<u32> = flame.nodes.iter().map(|node| node.ticks - node.ending).collect();
    let mut pruned_roots = all_ticks;
    let mut ancestors = Vec::<usize>::new();
    for (index, node) in flame.nodes.iter().enumerate() {
        ancestors.truncate(node.depth);
        match ancestors.last() {
            Some(parent) => pruned[*parent] -= node.ticks,
            None => pruned_roots -= node.ticks,
        }
        ancestors.push(index);
    }

    let mut lines = Vec::new();
    if pruned_roots > 0 {
        lines.push(format!("{TOO_SMALL} {pruned_roots}"));
    }
    let add_lines = |index: usize, path: &str| {
        let ending = flame.nodes[index].ending;
        if ending > 0 {
            lines.push(format!("{path} {ending}"));
        }
        if pruned[index] > 0 {
            lines.push(format!("{path};{TOO_SMALL} {}", pruned[index]));
        }
        Ok(())
    };
    flame.for_each_path(|index| &labels[index], add_lines)?;
    Ok(lines)
}

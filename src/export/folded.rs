//! Folded stacks, which most flame graph tools read.

use std::io::Write;

use super::flame::{Flame, FlameOptions, frame_label};
use crate::error::Result;
use crate::report::Scope;

/// Writes every distinct stack of the main run on a line, with its ticks.
pub fn folded(scope: &Scope<'_>, options: &FlameOptions, mut out: impl Write) -> Result<()> {
    let flame = Flame::whole(scope, options)?;
    let labels: Vec<String> = flame.functions.iter().map(frame_label).collect();
    let write = |index: usize, path: &str| match flame.nodes[index].ending {
        0 => Ok(()),
        ticks => writeln!(out, "{path} {ticks}"),
    };
    Ok(flame.for_each_path(|index| &labels[flame.nodes[index].key], write)?)
}

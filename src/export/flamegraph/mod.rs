//! Interactive SVG flame graphs.

mod differential;
mod single;
mod svg;

pub use differential::differential_flamegraph;
pub use single::flamegraph;

const MAX_FRAMES: usize = 6000;
/// The frame that stands for a caller's pruned callees.
const TOO_SMALL: &str = "(too small to draw)";
const GREY: super::flame::Rgb = [232; 3];

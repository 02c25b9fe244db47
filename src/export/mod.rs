//! Writes runs in other tools' formats.
//!
//! Pictures and profiles are of a scope's main run; sheets cover all of its runs.

mod cpuprofile;
mod flame;
#[cfg(feature = "flamegraph")]
mod flamegraph;
mod folded;
mod html;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "pprof")]
mod pprof;
mod process;
mod sheets;
mod speedscope;
#[cfg(any(feature = "flamegraph", feature = "pprof"))]
mod strings;

pub use cpuprofile::cpuprofile;
pub use flame::FlameOptions;
#[cfg(feature = "flamegraph")]
pub use flamegraph::{differential_flamegraph, flamegraph};
pub use folded::folded;
pub use html::{HtmlOptions, html};
#[cfg(feature = "parquet")]
pub use parquet::{parquet, run_key};
#[cfg(feature = "pprof")]
pub use pprof::pprof;
pub use process::{ProcessOptions, preprocess_json, process_text};
#[cfg(feature = "xlsx")]
pub use sheets::xlsx;
pub use sheets::{Sheet, sheets};
pub use speedscope::speedscope;

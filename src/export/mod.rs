//! Writes runs in other tools' formats.
//!
//! Pictures and profiles are of a scope's main run; sheets cover all of its runs.

mod cpuprofile;
mod flame;
#[cfg(feature = "flamegraph")]
mod flamegraph;
mod html;
#[cfg(feature = "parquet")]
mod parquet;
#[cfg(feature = "pprof")]
mod pprof;
mod process;
mod sheets;
mod speedscope;

pub use cpuprofile::cpuprofile;
pub use flame::folded;
#[cfg(feature = "flamegraph")]
pub use flamegraph::{differential_flamegraph, flamegraph};
pub use html::html;
#[cfg(feature = "parquet")]
pub use parquet::parquet;
#[cfg(feature = "pprof")]
pub use pprof::pprof;
pub use process::{ProcessOptions, preprocess_json, process_text};
#[cfg(feature = "xlsx")]
pub use sheets::xlsx;
pub use sheets::{Sheet, sheets};
pub use speedscope::speedscope;

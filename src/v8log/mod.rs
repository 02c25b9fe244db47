//! The text format that `node --prof` writes: lines in, records out.

mod code;
mod dialect;
mod fields;
mod location;
mod positions;
mod record;
mod text;
mod tick;

pub(crate) use code::{CodeCreation, CodeKind};
pub(crate) use dialect::Dialect;
pub(crate) use location::{FunctionName, deopt_locations};
pub(crate) use positions::{Inlining, PositionTable, SourceInfo};
pub(crate) use record::{Deopt, InlineCache, Line, Record, find_embedded, find_late_header, parse, without_line_end};
pub(crate) use text::Text;
pub(crate) use tick::{FrameReader, Tick};

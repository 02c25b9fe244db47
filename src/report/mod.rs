//! Filters, call trees and comparisons over stored rows.

mod advice;
mod annotate;
pub mod diff;
mod explain;
mod lookups;
mod missing;
pub mod overview;
pub mod rows;
mod scope;
mod selection;
mod tree;

use advice::deopt_advice;
pub use annotate::SourceLine;
pub use explain::{Attempt, Explanation, Related};
pub(crate) use lookups::FunctionInfo;
pub use scope::Scope;
pub use selection::{RunChoice, Selection};
pub use tree::{TreeOptions, TreeRow};

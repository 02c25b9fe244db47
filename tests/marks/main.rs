//! Marks, segments, spans and `record`.
#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
#[cfg(unix)]
mod record;
mod segments;

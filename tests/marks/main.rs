//! Marks, segments, spans and `record`.
#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
#[cfg(unix)]
mod record;
mod segments;
#[cfg(unix)]
mod signals;
#[cfg(windows)]
mod windows;

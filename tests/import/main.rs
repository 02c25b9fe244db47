//! From log text to rows, through the library. Needs neither Node nor the command.

mod catalog;
mod code_map;
#[path = "../common/mod.rs"]
mod common;
mod dialects;
mod fixtures;
mod large;
mod library;
mod ticks;
mod views;

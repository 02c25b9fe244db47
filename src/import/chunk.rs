//! A piece of a log, with its ticks parsed ahead. They are most of a log and mean the same in every
//! dialect, so one thread can parse them while another follows the records.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use crate::v8log::{self, FrameReader, Tick};

#[derive(Default)]
pub(super) struct Chunk {
    /// Whole lines, but for the last of the input.
    pub bytes: Vec<u8>,
    /// Only the flawless ones. Any other is left among the lines between these.
    pub ticks: Vec<ParsedTick>,
    pub addresses: Vec<u64>,
}

pub(super) struct ParsedTick {
    pub tick: Tick,
    /// In `bytes`, with its line end.
    pub line: Range<usize>,
    /// In `addresses`, outermost first.
    pub frames: Range<usize>,
    pub hash: u64,
}

impl Chunk {
    pub fn parse_ticks(&mut self, reader: &mut FrameReader) {
        self.ticks.clear();
        self.addresses.clear();
        let mut next = 0;
        for end in memchr::memchr_iter(b'\n', &self.bytes) {
            let line = next..end + 1;
            next = line.end;
            let text = v8log::without_line_end(&self.bytes[line.start..end]);
            // The oldest layouts have fields that are not checked, so a hole could hide there.
            let Some((tick, frames)) = Tick::parse(text).filter(|(tick, _)| !tick.has_stack_pointer) else { continue };
            let Some(addresses) = reader.read(tick.pc, frames) else { continue };
            let frames = self.addresses.len()..self.addresses.len() + addresses.len();
            self.addresses.extend_from_slice(addresses);
            self.ticks.push(ParsedTick { tick, line, frames, hash: xxh3_64(text) });
        }
    }
}

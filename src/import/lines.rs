//! Finds the records in a log as it really is: with names that span lines, the program's own
//! output, holes, and further logs behind it.

use std::ops::Range;

use bstr::ByteSlice;
use xxhash_rust::xxh3::xxh3_64;

use super::chunk::Chunk;
use super::replay::Replay;
use crate::model::NoteKind;
use crate::v8log::{self, Dialect, Line, Record};

/// How many lines one function's name may take.
const MAX_NAME_LINES: usize = 64;
/// How far in the first record must come. The tail of a split log may begin inside a source.
const MAX_BYTES_BEFORE_A_RECORD: usize = 32 << 20;
/// Map dumps are most of some logs, and the start tells them apart well enough.
const DIGESTED_BYTES_OF_IGNORED: usize = 64;

const NOT_A_LOG: &str = "it is not a V8 log; a program writes one, isolate-*.log, when run as `node --prof app.js`";
const COMPRESSED: &str = "it is in the abbreviated layout of V8 before 2011; record it again with --nocompress-log";

/// Where in a chunk a script's text is. It can be megabytes, and is decoded elsewhere.
pub(super) struct EscapedSource {
    pub range: Range<usize>,
    pub dialect: Dialect,
}

#[derive(Default)]
pub(super) struct LineDecoder {
    finished: Vec<Replay>,
    replay: Replay,
    bytes: usize,
    /// A record whose name may go on, and the number of lines in it.
    unfinished: (Vec<u8>, usize),
    is_compressed: bool,
    /// Where the current chunk is in memory.
    chunk_address: usize,
    sources: Vec<EscapedSource>,
}

impl LineDecoder {
    /// Returns a source for each script that the chunk added.
    pub fn chunk(&mut self, chunk: &Chunk) -> Result<Vec<EscapedSource>, &'static str> {
        self.chunk_address = chunk.bytes.as_ptr().addr();
        let mut done = 0;
        for parsed in &chunk.ticks {
            if done < parsed.line.start {
                self.lines(&chunk.bytes[done..parsed.line.start]);
            }
            done = parsed.line.end;
            self.replay.line += 1;
            self.give_up_unfinished();
            self.replay.tick(&parsed.tick, &chunk.addresses[parsed.frames.clone()]);
            self.replay.digest(parsed.hash);
        }
        self.lines(&chunk.bytes[done..]);
        self.bytes += chunk.bytes.len();
        match () {
            () if self.is_compressed => Err(COMPRESSED),
            () if self.bytes > MAX_BYTES_BEFORE_A_RECORD && !self.looks_like_a_log() => Err(NOT_A_LOG),
            () => Ok(std::mem::take(&mut self.sources)),
        }
    }

    fn lines(&mut self, text: &[u8]) {
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', 0, text) {
            let line = &text[start..end];
            start = end + 1;
            if text[end] == b'\n' {
                self.replay.line += 1;
                self.line(v8log::without_line_end(line));
            } else if text.get(end + 1) == Some(&0) && (end == 0 || text[end - 1] != 0) {
                // What came before a hole is torn, and what follows it starts afresh.
                self.replay.note(NoteKind::MixedIsolates);
            }
        }
        if start < text.len() {
            self.last_line(&text[start..]);
        }
    }

    /// Without its line end, a record may be cut anywhere and still parse, as a wrong one.
    fn last_line(&mut self, line: &[u8]) {
        self.replay.line += 1;
        match v8log::parse(line.trim_ascii_end(), self.replay.dialect) {
            Line::Record(Record::ProfilerEnd) => self.line(line.trim_ascii_end()),
            Line::Record(Record::Ignored) | Line::Unknown if self.replay.has_ended => self.line(line.trim_ascii_end()),
            _ if line.trim_ascii().is_empty() => {}
            _ => self.replay.note(NoteKind::Truncated),
        }
    }

    fn line(&mut self, line: &[u8]) {
        if let Some(start) = v8log::find_late_header(line) {
            self.replay.note(if self.replay.has_records() { NoteKind::Truncated } else { NoteKind::UnknownRecord });
            return self.line(&line[start..]);
        }
        let parsed = v8log::parse(line, self.replay.dialect);
        if self.unfinished.1 > 0 {
            if matches!(parsed, Line::Unknown | Line::Malformed) && self.unfinished.1 < MAX_NAME_LINES {
                self.unfinished.0.push(b'\n');
                self.unfinished.0.extend_from_slice(line);
                self.unfinished.1 += 1;
                return self.settle_unfinished(false);
            }
            self.settle_unfinished(true);
        }
        match parsed {
            Line::Record(record) => self.record(record, line),
            Line::Unfinished(_) => self.unfinished = (line.to_vec(), 1),
            Line::Malformed => self.salvage(line, NoteKind::MalformedRecord),
            Line::Unknown if line.trim_ascii().is_empty() => {}
            Line::Unknown => self.salvage(line, NoteKind::UnknownRecord),
        }
    }

    fn give_up_unfinished(&mut self) {
        if self.unfinished.1 > 0 {
            self.settle_unfinished(true);
        }
    }

    fn settle_unfinished(&mut self, give_up: bool) {
        let (text, lines) = std::mem::take(&mut self.unfinished);
        let text_so_far = if give_up { text.lines().next().unwrap_or_default() } else { &text };
        match v8log::parse(text_so_far, self.replay.dialect) {
            Line::Record(record) => self.record(record, text_so_far),
            _ if !give_up => self.unfinished = (text, lines),
            Line::Unfinished(Some(record)) => self.record(record, text_so_far),
            _ => self.replay.note(NoteKind::MalformedRecord),
        }
    }

    /// Notes a bad line, and takes the record that starts inside it, if there is one.
    fn salvage(&mut self, line: &[u8], fault: NoteKind) {
        self.replay.note(fault);
        let Some(start) = v8log::find_embedded(line) else { return };
        if let Line::Record(record) = v8log::parse(&line[start..], self.replay.dialect) {
            self.record(record, &line[start..]);
        }
    }

    fn record(&mut self, record: Record<'_>, line: &[u8]) {
        let starts_a_log = match record {
            Record::Version { .. } => self.replay.has_records(),
            // Logs without a header start with their libraries.
            Record::Library { .. } => self.replay.dialect.version.is_none() && self.replay.has_begun,
            _ => false,
        };
        if starts_a_log {
            let line = self.replay.line;
            self.finished.push(std::mem::take(&mut self.replay));
            self.replay.line = line;
            self.replay.note(NoteKind::Concatenated);
        }
        self.is_compressed |= matches!(record, Record::Compressed);
        if let Record::Source { text, .. } = record {
            let start = if text.is_empty() { 0 } else { text.as_ptr().addr() - self.chunk_address };
            self.sources.push(EscapedSource { range: start..start + text.len(), dialect: self.replay.dialect });
        }
        let digested =
            if matches!(record, Record::Ignored) { line.len().min(DIGESTED_BYTES_OF_IGNORED) } else { line.len() };
        self.replay.apply(record);
        self.replay.digest(xxh3_64(&line[..digested]));
    }

    /// Some record kinds are ordinary words, so a few of them in other text prove nothing.
    fn looks_like_a_log(&self) -> bool {
        let replay = &self.replay;
        let skipped = replay.notes.total(NoteKind::UnknownRecord) + replay.notes.total(NoteKind::MalformedRecord);
        let is_unmistakable =
            replay.dialect.version.is_some() || !replay.code.is_empty() || !replay.sampled.ticks.is_empty();
        !self.finished.is_empty() || is_unmistakable || replay.digests.len() as u64 > 4 * skipped
    }

    pub fn finish(mut self, cut_short: bool) -> Result<Vec<Replay>, &'static str> {
        self.give_up_unfinished();
        if !self.looks_like_a_log() {
            return Err(NOT_A_LOG);
        }
        if cut_short && self.replay.notes.total(NoteKind::Truncated) == 0 {
            self.replay.note(NoteKind::Truncated);
        }
        self.finished.push(self.replay);
        let mostly_unreadable =
            |replay: &Replay| replay.notes.total(NoteKind::MalformedRecord) > replay.digests.len() as u64;
        if self.finished.iter().any(mostly_unreadable) {
            return Err("most of its records are in a layout that this v8prof cannot read; a newer one may");
        }
        Ok(self.finished)
    }
}

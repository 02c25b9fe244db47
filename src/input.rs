//! Turns a file as it was saved into plain bytes, in chunks of whole lines.

use std::io::{self, Cursor, Read};

use bstr::ByteSlice;
use encoding_rs_io::DecodeReaderBytesBuilder;

const HEAD_BYTES: u64 = 4096;
const CHUNK_BYTES: usize = 256 << 10;
const MAX_RECORD_BYTES: usize = 32 << 20;
/// A script's source is one line, however large the bundle.
const MAX_SOURCE_BYTES: usize = 512 << 20;
const MAX_ZSTD_WINDOW_LOG: u32 = 27;

type Bytes<'a> = Box<dyn Read + 'a>;

/// Returns the first `length` bytes, and a reader that still starts with them.
fn peek<'a>(mut reader: impl Read + 'a, length: u64) -> io::Result<(Vec<u8>, Bytes<'a>)> {
    let mut head = Vec::new();
    let rest: Bytes<'a> = match reader.by_ref().take(length).read_to_end(&mut head) {
        Ok(_) => Box::new(reader),
        Err(cause) if head.is_empty() => return Err(cause),
        // What came before the fault is still worth reading.
        Err(cause) => Box::new(Failing(cause)),
    };
    Ok((head.clone(), Box::new(Cursor::new(head).chain(rest))))
}

struct Failing(io::Error);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::new(self.0.kind(), self.0.to_string()))
    }
}

/// Undoes gzip or zstd, then a byte-order mark and UTF-16. Also returns a copy of the start.
pub(crate) fn plain_bytes<'a>(reader: impl Read + 'a) -> io::Result<(Vec<u8>, Bytes<'a>)> {
    let (magic, reader) = peek(reader, 4)?;
    let unpacked: Bytes<'a> = match magic[..] {
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(reader)),
        [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
            let mut decoder = zstd::Decoder::new(reader)?;
            decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
            Box::new(decoder)
        }
        _ => reader,
    };
    peek(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(unpacked), HEAD_BYTES)
}

/// Cuts a stream into chunks that end at a line end. Only the last chunk may lack one.
pub(crate) struct LineChunks<R> {
    reader: R,
    /// The start of a line whose end has not been read yet.
    partial: Vec<u8>,
    /// The compressed stream stopped before its end.
    pub cut_short: bool,
}

impl<R: Read> LineChunks<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, partial: Vec::new(), cut_short: false }
    }

    /// Fills `chunk`, whose old contents are only reused as room. It is empty at the end.
    pub fn fill(&mut self, chunk: &mut Vec<u8>) -> io::Result<()> {
        let mut filled = self.partial.len();
        if chunk.len() < filled {
            chunk.resize(filled, 0);
        }
        chunk[..filled].copy_from_slice(&self.partial);
        self.partial.clear();
        loop {
            let start = filled;
            chunk.try_reserve((start + CHUNK_BYTES).saturating_sub(chunk.len()))?;
            chunk.resize(start + CHUNK_BYTES, 0);
            filled += self.read_up_to(&mut chunk[start..])?;
            chunk.truncate(filled);
            if filled < start + CHUNK_BYTES {
                return Ok(());
            }
            if let Some(last) = memchr::memrchr(b'\n', &chunk[start..]) {
                self.partial.extend(chunk.drain(start + last + 1..));
                return Ok(());
            }
            let limit = if chunk.starts_with(b"script") { MAX_SOURCE_BYTES } else { MAX_RECORD_BYTES };
            if filled > limit {
                return Err(io::Error::other(format!(
                    "a line is longer than the limit of {} MiB, so this is no V8 log",
                    limit >> 20
                )));
            }
        }
    }

    fn read_up_to(&mut self, room: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < room.len() && !self.cut_short {
            match self.reader.read(&mut room[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => self.cut_short = true,
                Err(cause) => return Err(cause),
            }
        }
        Ok(filled)
    }
}

/// Whether a line starts like a record. The program's own output may come first.
pub(crate) fn has_records(head: &[u8]) -> bool {
    let starts = ["v8-version,", "shared-library,", "code-creation,", "tick,0x"];
    head.lines().any(|line| starts.iter().any(|start| line.starts_with_str(start)))
}

/// Explains files that people mistake for a V8 log.
pub(crate) fn mistaken_for_log(head: &[u8]) -> Option<&'static str> {
    let has = |text: &str| head.contains_str(text);
    Some(match head.trim_ascii_start() {
        [] => "it is empty; a program writes its log when run as `node --prof app.js`",
        text if text.starts_with(b"SQLite format 3\0") => {
            "it is a SQLite database, not a V8 log; to read a store, name it with --db"
        }
        text if text.starts_with(b"v8-version,") && has("\rshared-library,") => {
            "its lines end in a carriage return alone; import the file as V8 wrote it, or convert it with `tr '\\r' '\\n'`"
        }
        text if text.starts_with(b"v8-version,") && has(" \nshared-library,") => {
            "spaces were added to the ends of its lines; import the file as V8 wrote it"
        }
        _ if has_records(head) => return None,
        [b'{', ..] if has("\"snapshot\"") && has("\"node_fields\"") => {
            "it is a heap snapshot, which shows memory, not time; open it in Chrome DevTools, or record a log with `node --prof`"
        }
        [b'{' | b'[', ..] if has("\"traceEvents\"") || has("\"ph\"") => {
            "it is a Chrome trace; open it in Perfetto or DevTools, or record a log with `node --prof`"
        }
        [b'{', ..] if has("\"selfSize\"") => {
            "it is a heap profile, which shows memory, not time; record a log with `node --prof`"
        }
        _ if has("Statistical profiling result") => {
            "it is the output of `node --prof-process`; import the isolate-*.log that it was made from"
        }
        _ => return None,
    })
}

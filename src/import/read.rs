//! Passes a log's chunks round three threads: the caller's reads them and parses their ticks, one
//! replays the records, and one decodes the scripts' text.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use super::chunk::Chunk;
use super::draft::Draft;
use super::lines::{EscapedSource, LineDecoder};
use super::replay::Replay;
use super::rows::Source;
use super::{ImportOptions, cpuprofile, resolve};
use crate::error::Result;
use crate::input::{self, LineChunks};
use crate::parallel;
use crate::v8log::{FrameReader, Text};

const CHUNKS_IN_FLIGHT: usize = 4;

struct Metered<'a, R> {
    reader: R,
    bytes: u64,
    options: &'a ImportOptions,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.bytes += count as u64;
        if let Some(progress) = &self.options.progress {
            progress(self.bytes);
        }
        Ok(count)
    }
}

pub(super) fn drafts(reader: impl Read, options: &ImportOptions) -> Result<Vec<Draft>> {
    let (head, plain) =
        input::plain_bytes(Metered { reader, bytes: 0, options }).map_err(|cause| options.refuse(cause))?;
    if let Some(explanation) = input::mistaken_for_log(&head) {
        return Err(options.refuse(explanation));
    }

    if head.trim_ascii_start().starts_with(b"{") && !input::has_records(&head) {
        return Ok(vec![cpuprofile::draft(plain, options)?]);
    }

    let (replays, sources) = replay(LineChunks::new(plain), options)?;
    let mut sources = sources.into_iter();
    let draft = |replay: Replay| {
        let texts = sources.by_ref().take(replay.scripts.len()).collect();
        resolve::draft(replay, texts, options)
    };
    Ok(replays.into_iter().map(draft).collect())
}

/// Returns each log in the input, and the text of all their scripts in order.
fn replay(chunks: LineChunks<impl Read>, options: &ImportOptions) -> Result<(Vec<Replay>, Vec<Arc<Source>>)> {
    let (send_full, full) = mpsc::sync_channel::<Chunk>(CHUNKS_IN_FLIGHT);
    let (send_scripts, with_scripts) = mpsc::sync_channel::<(Vec<u8>, Vec<EscapedSource>)>(CHUNKS_IN_FLIGHT);
    let (send_spare, spare) = mpsc::channel();
    // A send fails when the other side has ended, and that side has the reason.
    let follow_lines = move || {
        let mut decoder = LineDecoder::default();
        for chunk in full {
            let sources = decoder.chunk(&chunk)?;
            if sources.is_empty() {
                send_spare.send(chunk).ok();
            } else {
                send_scripts.send((chunk.bytes, sources)).ok();
            }
        }
        Ok(decoder)
    };
    let decode_scripts =
        move || with_scripts.into_iter().flat_map(|(bytes, escaped)| decode_sources(bytes, &escaped)).collect();
    thread::scope(|scope| {
        let refuse = |cause| options.refuse(cause);
        let decoder = thread::Builder::new().spawn_scoped(scope, follow_lines).map_err(refuse)?;
        let sources = thread::Builder::new().spawn_scoped(scope, decode_scripts).map_err(refuse)?;
        let cut_short = read_chunks(chunks, send_full, &spare, options)?;
        let replays = parallel::finish(decoder).and_then(|decoder| decoder.finish(cut_short));
        Ok((replays.map_err(|cause| options.refuse(cause))?, parallel::finish(sources)))
    })
}

/// Returns whether a compressed stream stopped before its end.
fn read_chunks(
    mut chunks: LineChunks<impl Read>,
    full: SyncSender<Chunk>,
    spare: &Receiver<Chunk>,
    options: &ImportOptions,
) -> Result<bool> {
    let mut frames = FrameReader::default();
    loop {
        options.check_cancelled()?;
        let mut chunk = spare.try_recv().unwrap_or_default();
        chunks.fill(&mut chunk.bytes).map_err(|cause| options.refuse(cause))?;
        chunk.parse_ticks(&mut frames);
        if chunk.bytes.is_empty() || full.send(chunk).is_err() {
            return Ok(chunks.cut_short);
        }
    }
}

/// Only a chunk's first line can be longer than a chunk, so that one gets the buffer.
fn decode_sources(bytes: Vec<u8>, escaped: &[EscapedSource]) -> Vec<Arc<Source>> {
    let Some((first, others)) = escaped.split_first() else { return Vec::new() };
    let mut texts: Vec<_> =
        others.iter().map(|source| Text::Content.decode(&bytes[source.range.clone()], source.dialect)).collect();
    texts.insert(0, Text::Content.decode_within(bytes, first.range.clone(), first.dialect));
    texts.into_iter().map(Source::new).collect()
}

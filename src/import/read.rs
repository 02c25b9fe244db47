//! Reads and unpacks on the caller's thread while another thread replays the lines.

use std::io::{self, Read};
use std::sync::mpsc;

use super::lines::LineDecoder;
use super::rows::Draft;
use super::{ImportOptions, cpuprofile, resolve};
use crate::error::Result;
use crate::input::{self, LineChunks};
use crate::parallel;

const SNIFF_BYTES: u64 = 4096;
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
    let plain = input::plain_bytes(Metered { reader, bytes: 0, options });
    let (head, plain) =
        plain.and_then(|plain| input::peek(plain, SNIFF_BYTES)).map_err(|cause| options.refuse(cause))?;
    if let Some(explanation) = input::mistaken_for_log(&head) {
        return Err(options.refuse(explanation));
    }

    if head.trim_ascii_start().starts_with(b"{") {
        return Ok(vec![cpuprofile::draft(plain, options)?]);
    }

    let mut chunks = LineChunks::new(plain);
    let (send_full, full) = mpsc::sync_channel::<Vec<u8>>(CHUNKS_IN_FLIGHT);
    let (send_spare, spare) = mpsc::channel();
    let read = move || {
        loop {
            options.check_cancelled()?;
            let mut chunk = spare.try_recv().unwrap_or_default();
            chunks.fill(&mut chunk).map_err(|cause| options.refuse(cause))?;
            if chunk.is_empty() || send_full.send(chunk).is_err() {
                return Result::<bool>::Ok(chunks.cut_short);
            }
        }
    };
    let decode = move || {
        let mut decoder = LineDecoder::default();
        for chunk in full {
            decoder.chunk(&chunk)?;
            // The reader may be done and want no more buffers.
            send_spare.send(chunk).ok();
        }
        Ok(decoder)
    };
    let (cut_short, decoder) = parallel::join(read, decode).map_err(|cause| options.refuse(cause))?;
    let cut_short = cut_short?;
    let replays = decoder.and_then(|decoder| decoder.finish(cut_short)).map_err(|cause| options.refuse(cause))?;
    replays.into_iter().map(|replay| resolve::draft(replay, options)).collect()
}

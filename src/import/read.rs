//! Reads and unpacks on the caller's thread while another thread replays the lines.

use std::io::{self, Read};
use std::sync::mpsc;

use super::lines::LineDecoder;
use super::rows::Profile;
use super::{ImportOptions, resolve};
use crate::error::Result;
use crate::input::{self, LineChunks};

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

pub(super) fn profiles(reader: impl Read, options: &ImportOptions) -> Result<Vec<Profile>> {
    let plain = input::plain_bytes(Metered { reader, bytes: 0, options });
    let (head, plain) =
        plain.and_then(|plain| input::peek(plain, SNIFF_BYTES)).map_err(|cause| options.refuse(cause))?;
    if let Some(explanation) = input::mistaken_for_log(&head) {
        return Err(options.refuse(explanation));
    }

    let mut chunks = LineChunks::new(plain);
    let decoder = std::thread::scope(|scope| {
        let (send_full, full) = mpsc::sync_channel::<Vec<u8>>(CHUNKS_IN_FLIGHT);
        let (send_spare, spare) = mpsc::channel();
        let decode = move || {
            let mut decoder = LineDecoder::default();
            for chunk in full {
                decoder.chunk(&chunk)?;
                // The reader may be done and want no more buffers.
                send_spare.send(chunk).ok();
            }
            Ok::<_, &str>(decoder)
        };
        let worker = std::thread::Builder::new().spawn_scoped(scope, decode).map_err(|cause| options.refuse(cause))?;
        loop {
            options.check_cancelled()?;
            let mut chunk = spare.try_recv().unwrap_or_default();
            chunks.fill(&mut chunk).map_err(|cause| options.refuse(cause))?;
            if chunk.is_empty() || send_full.send(chunk).is_err() {
                break;
            }
        }
        drop(send_full);
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(|cause| options.refuse(cause))
    })?;
    let replays = decoder.finish(chunks.cut_short).map_err(|cause| options.refuse(cause))?;
    replays.into_iter().map(|replay| resolve::profile(replay, options)).collect()
}

//! A run whose rows are made on one thread while another stores them.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::{io, thread};

use super::rows::{Profile, Source, Timeline};
use crate::error::{Error, Result};
use crate::model::{FrameId, FunctionId, Note};
use crate::samples::{Frame, Frames, Node, Sample, Samples, Totals};

const NODES_PER_BATCH: usize = 16 << 10;
const TICKS_PER_BATCH: usize = 2 << 10;
/// Enough of a lead to count the totals while the last batches are being stored.
const BATCHES_IN_FLIGHT: usize = 24;

pub(super) struct Draft {
    /// After each record, a hash of all so far.
    pub digests: Vec<u64>,
    /// Those known already, which includes all damage.
    pub notes: Vec<Note>,
    pub sources: Vec<Arc<Source>>,
    pub timeline: Timeline,
    pub parts: Parts,
}

/// They come in this order, and there can be many batches.
pub(super) enum Part {
    Batch(Batch),
    Profile { profile: Box<Profile>, tick_us: Option<i64> },
    Totals(Box<Totals>),
}

#[derive(Default)]
pub(super) struct Batch {
    pub nodes: Vec<Node<Frame>>,
    pub ticks: Vec<TickRow>,
}

pub(super) struct TickRow {
    pub sample: Sample,
    pub pc: Option<u64>,
    /// The function at the pc, if the stack leaves it out.
    pub pc_function: Option<FunctionId>,
}

pub(super) struct Parts {
    unstarted: Option<Box<dyn FnOnce() + Send>>,
    receiver: Receiver<Result<Part>>,
}

impl Parts {
    /// `make` passes every tick to the outlet, and then returns the rest.
    pub fn new(make: impl FnOnce(&mut Outlet) -> Result<(Profile, Samples)> + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::sync_channel(BATCHES_IN_FLIGHT);
        let job = move || {
            let mut outlet = Outlet { sender, ticks: Vec::new(), sent_nodes: 0 };
            if let Err(error) = make(&mut outlet).and_then(|(profile, samples)| outlet.finish(profile, &samples)) {
                // Sending fails only if the draft was dropped.
                outlet.sender.send(Err(error)).ok();
            }
        };
        Self { unstarted: Some(Box::new(job)), receiver }
    }

    /// The thread ends by itself, with its work or soon after the draft is dropped.
    pub fn start(&mut self) -> io::Result<()> {
        self.unstarted.take().map_or(Ok(()), |job| thread::Builder::new().spawn(job).map(drop))
    }

    /// Waits for the next part, once started. `None` if the thread is gone.
    pub fn next(&self) -> Option<Result<Part>> {
        self.receiver.recv().ok()
    }
}

pub(super) struct Outlet {
    sender: SyncSender<Result<Part>>,
    ticks: Vec<TickRow>,
    sent_nodes: usize,
}

impl Outlet {
    /// Takes a tick, and the tree as it stands with it.
    #[inline]
    pub fn add(&mut self, tick: TickRow, nodes: &[Node<FrameId>], frames: &Frames) -> Result<()> {
        self.ticks.push(tick);
        let is_full = self.ticks.len() >= TICKS_PER_BATCH || nodes.len() - self.sent_nodes >= NODES_PER_BATCH;
        if is_full { self.flush(nodes, frames) } else { Ok(()) }
    }

    fn flush(&mut self, nodes: &[Node<FrameId>], frames: &Frames) -> Result<()> {
        let new_nodes =
            nodes[self.sent_nodes..].iter().map(|node| Node { parent: node.parent, frame: frames[node.frame] });
        let ticks = std::mem::replace(&mut self.ticks, Vec::with_capacity(TICKS_PER_BATCH));
        self.sent_nodes = nodes.len();
        self.send(Part::Batch(Batch { nodes: new_nodes.collect(), ticks }))
    }

    fn finish(&mut self, profile: Profile, samples: &Samples) -> Result<()> {
        self.flush(&samples.nodes, &samples.frames)?;
        let tick_us = tick_us(&samples.ticks, profile.info.interval_us);
        self.send(Part::Profile { profile: profile.into(), tick_us })?;
        self.send(Part::Totals(Totals::of(samples).into()))
    }

    fn send(&self, part: Part) -> Result<()> {
        self.sender.send(Ok(part)).map_err(|_| Error::Cancelled)
    }
}

/// The median spacing of ticks. The declared interval is only how long the sampler sleeps.
fn tick_us(ticks: &[Sample], interval_us: Option<i64>) -> Option<i64> {
    // After a stall V8 writes the queued ticks in a burst, which says nothing of the sampler.
    let shortest = interval_us.map_or(1, |interval| (interval / 50).max(1));
    let gaps = ticks.windows(2).filter_map(|pair| pair[1].time_us?.checked_sub(pair[0].time_us?));
    let mut gaps: Vec<i64> = gaps.filter(|gap| *gap >= shortest).collect();
    match gaps.len() {
        0 => interval_us,
        count => Some(*gaps.select_nth_unstable((count - 1) / 2).1),
    }
}

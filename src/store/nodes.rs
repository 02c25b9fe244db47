//! Reads the rows of `stacks`, of which there are millions.
//!
//! An aggregate function takes a row sooner than stepping to it does. A second connection starts on
//! the first rows while the ticks are still being read, and the first then meets it from the other end.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::types::Null;
use rusqlite::{Connection, OpenFlags};

use super::{FirstId, corrupt};
use crate::error::Result;
use crate::model::{FrameId, Id};
use crate::parallel::{self, Ends, locked};
use crate::samples::{Frame, Frames, Node, Sample};

const NODES_PER_BLOCK: usize = 64 << 10;
const FUNCTION: &str = "_v8prof_nodes";

/// The ids of one run's rows in a table.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub first: FirstId,
    pub count: usize,
}

impl Extent {
    /// The in-memory form of a nullable id; the outer `None` means that it is out of range.
    #[inline]
    pub fn local<T: Id>(self, stored: Option<i64>) -> Option<Option<T>> {
        stored.map_or(Some(None), |stored| self.first.local(stored, self.count).map(Some))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Extents {
    pub stacks: Extent,
    pub functions: Extent,
    pub codes: Extent,
}

#[derive(Default)]
pub(super) struct Nodes {
    pub nodes: Vec<Node<FrameId>>,
    pub frames: Frames,
}

impl Nodes {
    fn append(&mut self, block: Self) {
        let ours: Vec<_> = block.frames.iter().map(|frame| self.frames.intern(frame)).collect();
        self.nodes.extend(block.nodes.iter().map(|node| Node { parent: node.parent, frame: ours[node.frame] }));
    }
}

/// Calls `read_ticks`, and loads the nodes as far as those ticks need them.
pub(super) fn load(
    connection: &Connection,
    extents: Extents,
    read_ticks: impl FnOnce() -> Result<Vec<Sample>>,
) -> Result<(Vec<Sample>, Nodes)> {
    let blocks = Ends::new(0..extents.stacks.count.div_ceil(NODES_PER_BLOCK));
    let path = connection.path().filter(|path| !path.is_empty() && extents.stacks.count > NODES_PER_BLOCK);

    let read_front = || {
        let mut nodes = Nodes::default();
        let Some(second) = path.and_then(second_reader) else { return Ok(nodes) };
        let reader = BlockReader::new(&second, extents)?;
        for block in blocks.front() {
            nodes.append(reader.read(block)?);
        }
        Result::<_>::Ok(nodes)
    };
    let read_back = || {
        let ticks = read_ticks()?;
        let needed = ticks.iter().map(|tick| tick.stack.index() + 1).max().unwrap_or(0);
        blocks.left().end = needed.div_ceil(NODES_PER_BLOCK);
        let reader = BlockReader::new(connection, extents)?;
        let blocks = blocks.back().map(|block| reader.read(block)).collect::<Result<Vec<_>>>()?;
        Result::<_>::Ok((ticks, needed, blocks))
    };
    let (back, front) = parallel::join(read_back, read_front);
    let ((ticks, needed, blocks), mut nodes) = (back?, front?);
    blocks.into_iter().rev().for_each(|block| nodes.append(block));
    nodes.nodes.truncate(needed);
    Ok((ticks, nodes))
}

/// Our read lock keeps the file as it is, so a second connection sees the same rows.
fn second_reader(path: &str) -> Option<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let second = Connection::open_with_flags(path, flags).ok()?;
    // A writer that is waiting for us admits no new reader, so the lock is taken now or never.
    second.busy_timeout(Duration::ZERO).ok()?;
    second.execute_batch("PRAGMA trusted_schema = OFF; BEGIN; SELECT 1 FROM stacks WHERE id < 0").ok()?;
    Some(second)
}

struct BlockReader<'a> {
    connection: &'a Connection,
    stacks: Extent,
    /// Where the collector takes its empty block from, and leaves the full one.
    exchange: Arc<Mutex<Block>>,
}

impl<'a> BlockReader<'a> {
    fn new(connection: &'a Connection, extents: Extents) -> Result<Self> {
        let exchange = Arc::<Mutex<Block>>::default();
        connection.create_aggregate_function(
            FUNCTION,
            4,
            FunctionFlags::SQLITE_DIRECTONLY,
            Collector { extents, exchange: exchange.clone() },
        )?;
        Ok(Self { connection, stacks: extents.stacks, exchange })
    }

    fn read(&self, block: usize) -> Result<Nodes> {
        let range = block * NODES_PER_BLOCK..self.stacks.count.min((block + 1) * NODES_PER_BLOCK);
        *locked(&self.exchange) = Block { start: range.start, nodes: Nodes::default() };
        let ids = [range.start, range.end].map(|index| self.stacks.first.0.saturating_add(index as i64));
        let sql =
            format!("SELECT {FUNCTION}(parent_id, function_id, code_id, inlined) FROM stacks WHERE id >= ? AND id < ?");
        self.connection.query_row(&sql, ids, |_| Ok(()))?;
        let nodes = std::mem::take(&mut locked(&self.exchange).nodes);
        if nodes.nodes.len() == range.len() {
            Ok(nodes)
        } else {
            Err(corrupt("rows of stacks are missing or do not fit together"))
        }
    }
}

impl Drop for BlockReader<'_> {
    fn drop(&mut self) {
        self.connection.remove_function(FUNCTION, 4).ok();
    }
}

#[derive(Default)]
struct Block {
    /// The index of its first node.
    start: usize,
    nodes: Nodes,
}

struct Collector {
    extents: Extents,
    exchange: Arc<Mutex<Block>>,
}

impl Collector {
    /// A parent must come before its child, which rules out cycles.
    #[inline]
    fn node(&self, row: &Context<'_>, index: usize) -> Option<Node<Frame>> {
        let Extents { stacks, functions, codes } = self.extents;
        let number = |column| row.get_raw(column).as_i64_or_null().ok();
        let parent = Extent { count: index, ..stacks }.local(number(0)?)?;
        let frame = Frame {
            function: functions.local(number(1)?)??,
            code: codes.local(number(2)?)?,
            inlined: number(3)?? != 0,
        };
        Some(Node { parent, frame })
    }
}

impl Aggregate<Block, Null> for Collector {
    fn init(&self, _: &mut Context<'_>) -> rusqlite::Result<Block> {
        Ok(std::mem::take(&mut locked(&self.exchange)))
    }

    /// A bad row is left out, which the count gives away.
    fn step(&self, row: &mut Context<'_>, block: &mut Block) -> rusqlite::Result<()> {
        let Nodes { nodes, frames } = &mut block.nodes;
        if let Some(Node { parent, frame }) = self.node(row, block.start + nodes.len()) {
            nodes.push(Node { parent, frame: frames.intern(frame) });
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, block: Option<Block>) -> rusqlite::Result<Null> {
        *locked(&self.exchange) = block.unwrap_or_default();
        Ok(Null)
    }
}

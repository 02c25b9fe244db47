//! Reads the rows of `stacks`, of which there are millions.
//!
//! An aggregate function takes a row in half the time of stepping to it, and two connections share
//! the work. A parent must come before its child, which rules out cycles.

use std::ops::Range;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::{Connection, OpenFlags};

use super::{FirstId, corrupt};
use crate::error::Result;
use crate::model::FrameId;
use crate::parallel;
use crate::samples::{Frame, Frames, Node};

const MIN_NODES_FOR_TWO_READERS: usize = 50_000;
const FUNCTION: &str = "_v8prof_nodes";

/// Where a run's ids start and, for functions and code, how many there are.
#[derive(Clone, Copy)]
pub(super) struct Extents {
    pub first_stack: FirstId,
    pub functions: (FirstId, usize),
    pub codes: (FirstId, usize),
}

type Nodes = (Vec<Node<FrameId>>, Frames);

/// Loads the run's first `count` nodes.
pub(super) fn load(connection: &Connection, extents: Extents, count: usize) -> Result<Nodes> {
    // Our read lock keeps the file as it is, so a second connection sees the same rows.
    let path = connection.path().filter(|path| !path.is_empty() && count > MIN_NODES_FOR_TWO_READERS).map(String::from);
    let half = if path.is_some() { count / 2 } else { count };
    let read_rest = || {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let second = Connection::open_with_flags(path.as_ref()?, flags).ok()?;
        // A writer that is waiting for us admits no new reader.
        second.busy_timeout(Duration::ZERO).and_then(|()| second.pragma_update(None, "trusted_schema", false)).ok()?;
        read(&second, extents, half..count).ok()
    };
    let (first, rest) = parallel::join(|| read(connection, extents, 0..half), read_rest);
    let (mut nodes, mut frames) = first?;
    let (rest, their_frames) = rest.map_or_else(|| read(connection, extents, half..count), Ok)?;
    let ours: Vec<_> = their_frames.iter().map(|frame| frames.intern(frame)).collect();
    nodes.extend(rest.into_iter().map(|node| Node { frame: ours[node.frame], ..node }));
    Ok((nodes, frames))
}

fn read(connection: &Connection, extents: Extents, range: Range<usize>) -> Result<Nodes> {
    let [start, end] = [range.start, range.end].map(|index| extents.first_stack.0.saturating_add(index as i64));
    let (sender, receiver) = mpsc::channel();
    let collector = Collector { extents, start: range.start, sender };
    connection.create_aggregate_function(FUNCTION, 4, FunctionFlags::SQLITE_DIRECTONLY, collector)?;
    let sql =
        format!("SELECT {FUNCTION}(parent_id, function_id, code_id, inlined) FROM stacks WHERE id >= ? AND id < ?");
    let scanned = connection.query_row(&sql, [start, end], |_| Ok(()));
    connection.remove_function(FUNCTION, 4)?;
    scanned?;
    let nodes = receiver.try_recv().unwrap_or_default();
    if nodes.0.len() == range.len() {
        Ok(nodes)
    } else {
        Err(corrupt("rows of stacks are missing or do not fit together"))
    }
}

struct Collector {
    extents: Extents,
    start: usize,
    sender: Sender<Nodes>,
}

impl Collector {
    #[inline]
    fn node(&self, row: &Context<'_>, (nodes, frames): &mut Nodes) -> Option<Node<FrameId>> {
        let Extents { first_stack, functions, codes } = self.extents;
        let number = |column| row.get_raw(column).as_i64_or_null().ok();
        let parent = first_stack.optional(number(0)?, self.start + nodes.len())?;
        let function = functions.0.local(number(1)??, functions.1)?;
        let frame = Frame { function, code: codes.0.optional(number(2)?, codes.1)?, inlined: number(3)?? != 0 };
        Some(Node { parent, frame: frames.intern(frame) })
    }
}

impl Aggregate<Nodes, bool> for Collector {
    fn init(&self, _: &mut Context<'_>) -> rusqlite::Result<Nodes> {
        Ok(Nodes::default())
    }

    /// A bad row is left out, which the count gives away.
    fn step(&self, row: &mut Context<'_>, nodes: &mut Nodes) -> rusqlite::Result<()> {
        let node = self.node(row, nodes);
        nodes.0.extend(node);
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, nodes: Option<Nodes>) -> rusqlite::Result<bool> {
        Ok(self.sender.send(nodes.unwrap_or_default()).is_ok())
    }
}

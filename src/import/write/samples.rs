//! Writes ticks and their stacks, batch by batch.

use rusqlite::Connection;

use crate::error::Result;
use crate::import::draft::{Batch, TickRow};
use crate::samples::Node;
use crate::store::{FirstId, FirstIds, Inserter};

pub(super) struct SampleWriter<'a> {
    stacks: Inserter<'a, 4>,
    ticks: Inserter<'a, 9>,
    ids: FirstIds,
    next_tick: FirstId,
    pub last_stack_id: i64,
}

impl<'a> SampleWriter<'a> {
    pub fn new(connection: &'a Connection, ids: FirstIds) -> Result<Self> {
        Ok(Self {
            stacks: Inserter::without_ids(connection, "stacks"),
            ticks: Inserter::new(connection, "ticks"),
            ids,
            next_tick: FirstId::unused(connection, "ticks")?,
            last_stack_id: ids.stack.0 - 1,
        })
    }

    pub fn write(&mut self, batch: &Batch) -> Result<()> {
        let ids = self.ids;
        self.stacks.extend(batch.nodes.iter().map(|Node { parent, frame }| {
            [
                ids.stack.cell(*parent),
                ids.function.of(frame.function).into(),
                ids.code.cell(frame.code),
                frame.inlined.into(),
            ]
        }))?;
        self.ticks.extend(batch.ticks.iter().enumerate().map(|(index, TickRow { sample, pc, pc_function })| {
            [
                ids.run.0.into(),
                self.next_tick.nth(index),
                sample.time_us.into(),
                sample.state.as_str().into(),
                ids.stack.of(sample.stack).into(),
                ids.line.cell(sample.line),
                sample.segment.into(),
                (*pc).into(),
                ids.function.cell(*pc_function),
            ]
        }))?;
        self.last_stack_id += batch.nodes.len() as i64;
        self.next_tick.0 += batch.ticks.len() as i64;
        Ok(())
    }
}

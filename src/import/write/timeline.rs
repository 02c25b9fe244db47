//! Writes marks, segments and spans.

use rusqlite::Connection;

use crate::error::Result;
use crate::import::rows::Timeline;
use crate::model::RunId;
use crate::store::{FirstId, insert};
use crate::value::Value;

pub(super) fn write(connection: &Connection, run: RunId, timeline: &Timeline) -> Result<()> {
    let first = FirstId::unused(connection, "marks")?;
    let marks = timeline.marks.iter().enumerate().map(|(index, mark)| {
        [run.0.into(), first.nth(index), mark.label.as_str().into(), mark.kind.as_str().into(), mark.time_us.into()]
    });
    insert(connection, "marks", marks)?;
    let segments = timeline.segments.iter().enumerate().map(|(index, segment)| {
        [
            run.0.into(),
            index.into(),
            Value::Text(timeline.label(index)),
            timeline.label_ids[index].into(),
            segment.start_us.into(),
            segment.end_us.into(),
            segment.ticks_before.into(),
            segment.code_bytes_until_end.into(),
        ]
    });
    insert(connection, "_segments", segments)?;
    let spans = timeline.spans.iter().map(|span| {
        let start_us = timeline.segments[span.first].start_us;
        [
            run.0.into(),
            span.first.into(),
            span.end.into(),
            Value::Text(timeline.label(span.first)),
            start_us.into(),
            timeline.segments[span.end - 1].end_us.into(),
            span.is_closed.into(),
            span.ticks.into(),
            span.overlap_ticks.into(),
            start_us.map(|_| span.overlap_us).into(),
        ]
    });
    insert(connection, "_spans", spans)
}

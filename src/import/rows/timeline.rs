//! Cuts a run into segments at its marks, and pairs starts and ends into spans.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{Code, Form};
use crate::model::{FIRST_SEGMENT, MarkKind};

pub(in crate::import) struct Mark {
    pub label: String,
    pub kind: MarkKind,
    pub time_us: Option<i64>,
    pub ticks_before: usize,
}

pub(in crate::import) struct Segment {
    pub start_us: Option<i64>,
    pub end_us: Option<i64>,
    pub ticks_before: usize,
    pub code_bytes_until_end: u64,
}

/// Covers the segments `first..end`, and has the label of the first.
pub(in crate::import) struct Span {
    pub first: usize,
    pub end: usize,
    pub is_closed: bool,
    pub ticks: usize,
    pub overlap_ticks: usize,
    pub overlap_us: i64,
}

/// Segment 0 comes before the first mark, so mark `n` starts segment `n + 1`.
#[derive(Default)]
pub(in crate::import) struct Timeline {
    pub marks: Vec<Mark>,
    pub segments: Vec<Segment>,
    pub spans: Vec<Span>,
    /// By segment: the first segment with the same label.
    pub label_ids: Vec<u32>,
}

impl Timeline {
    pub fn new(marks: Vec<Mark>, ticks: usize, duration_us: Option<i64>, code: &[Code]) -> Self {
        let start = (duration_us.map(|_| 0), 0);
        // A mark ahead of the first record with a time is at the start.
        let edges = marks.iter().map(|mark| (mark.time_us.or(start.0), mark.ticks_before));
        let edges: Vec<_> = [start].into_iter().chain(edges).chain([(duration_us, ticks)]).collect();
        let mut code = code.iter().filter(|code| code.form == Form::Machine).peekable();
        let mut code_bytes_until_end = 0u64;
        let segments = edges.windows(2).zip(0..).map(|(edges, index)| {
            while let Some(code) = code.next_if(|code| code.segment == index) {
                code_bytes_until_end = code_bytes_until_end.saturating_add(code.size);
            }
            Segment { start_us: edges[0].0, end_us: edges[1].0, ticks_before: edges[0].1, code_bytes_until_end }
        });
        let mut timeline =
            Self { segments: segments.collect(), spans: spans(&marks, &edges), marks, label_ids: Vec::new() };
        timeline.label_ids = timeline.first_namesakes();
        timeline
    }

    pub fn label(&self, segment: usize) -> Cow<'_, str> {
        match segment.checked_sub(1).map(|index| &self.marks[index]) {
            None => FIRST_SEGMENT.into(),
            Some(mark) if mark.kind == MarkKind::End => format!("(after {})", mark.label).into(),
            Some(mark) => mark.label.as_str().into(),
        }
    }

    fn first_namesakes(&self) -> Vec<u32> {
        let mut firsts = HashMap::default();
        (0..self.segments.len()).map(|segment| *firsts.entry(self.label(segment)).or_insert(segment as u32)).collect()
    }
}

/// `edges` has the time and the ticks so far at the start of each segment, and at the end.
fn spans(marks: &[Mark], edges: &[(Option<i64>, usize)]) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut open = HashMap::<&str, Vec<usize>>::default();
    let mut open_count = 0;
    // By edge: the ticks and time so far during which two or more spans were open.
    let mut crowded = vec![(0, 0i64); 2];
    for (mark, segment) in marks.iter().zip(1..) {
        if mark.kind == MarkKind::Start {
            open.entry(&mark.label).or_default().push(spans.len());
            open_count += 1;
            spans.push(Span {
                first: segment,
                end: marks.len() + 1,
                is_closed: false,
                ticks: 0,
                overlap_ticks: 0,
                overlap_us: 0,
            });
        } else if let Some(index) = (mark.kind == MarkKind::End).then(|| open.get_mut(&*mark.label)?.pop()).flatten() {
            open_count -= 1;
            (spans[index].end, spans[index].is_closed) = (segment, true);
        }
        let ((start_us, first_tick), (end_us, end_tick)) = (edges[segment], edges[segment + 1]);
        let (ticks, time) = crowded[segment];
        let length = end_us.zip(start_us).map_or(0, |(end, start)| end.saturating_sub(start).max(0));
        crowded.push(if open_count > 1 {
            (ticks + end_tick - first_tick, time.saturating_add(length))
        } else {
            (ticks, time)
        });
    }
    for span in &mut spans {
        span.ticks = edges[span.end].1 - edges[span.first].1;
        span.overlap_ticks = crowded[span.end].0 - crowded[span.first].0;
        span.overlap_us = crowded[span.end].1 - crowded[span.first].1;
    }
    spans
}

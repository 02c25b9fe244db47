//! Writes a profile's rows. Each array has a table's columns in the order of its migration.

use rusqlite::{Connection, OptionalExtension};

use crate::error::Result;
use crate::import::ImportOptions;
use crate::import::rows::{Form, Place, Profile};
use crate::model::Position;
use crate::samples::{Frame, Node};
use crate::store::{self, FirstId, FirstIds, append, insert};
use crate::value::Value;

struct Writer<'a> {
    connection: &'a Connection,
    profile: &'a Profile,
    ids: FirstIds,
    script: FirstId,
}

pub(super) fn write(connection: &Connection, profile: &Profile, ids: FirstIds, options: &ImportOptions) -> Result<()> {
    let writer = Writer { connection, profile, ids, script: FirstId::unused(connection, "scripts")? };
    writer.scripts(!options.no_source)?;
    writer.functions()?;
    writer.code()?;
    writer.deopts()?;
    writer.inline_caches()?;
    writer.timeline()?;
    options.check_cancelled()?;
    writer.samples()?;
    let notes = profile.notes.iter().map(|note| {
        [
            writer.run(),
            note.kind.as_str().into(),
            note.count.into(),
            note.first_line.into(),
            note.message.as_str().into(),
        ]
    });
    insert(connection, "import_notes", notes)
}

pub(super) fn write_stacks(connection: &Connection, nodes: &[Node<Frame>], ids: FirstIds) -> Result<()> {
    let rows = nodes.iter().map(|Node { parent, frame }| {
        [
            ids.stack.cell(*parent),
            ids.function.of(frame.function).into(),
            ids.code.cell(frame.code),
            frame.inlined.into(),
        ]
    });
    append(connection, "stacks", rows)
}

fn line_and_col(position: Option<Position>) -> [Value<'static>; 2] {
    [position.map(|position| position.line).into(), position.and_then(|position| position.col).into()]
}

impl Writer<'_> {
    fn run(&self) -> Value<'static> {
        self.ids.run.0.into()
    }

    /// Script, line, column, generated line and generated column.
    fn place(&self, place: Option<Place>) -> [Value<'static>; 5] {
        let [line, col] = line_and_col(place.and_then(|place| place.position));
        let [generated_line, generated_col] = line_and_col(place.and_then(|place| place.generated));
        [self.script.cell(place.map(|place| place.script)), line, col, generated_line, generated_col]
    }

    fn scripts(&self, keep_source: bool) -> Result<()> {
        let mut find = self.connection.prepare("SELECT id FROM sources WHERE digest = ?")?;
        let mut add = self.connection.prepare("INSERT OR FAIL INTO sources (digest, text) VALUES (?, ?)")?;
        let mut rows = Vec::new();
        for script in &self.profile.scripts {
            let mut source_id = None;
            if let Some((source, digest)) = script.source.as_ref().filter(|_| keep_source) {
                let digest = format!("{digest:032x}");
                let known = find.query_row([&digest], |row| row.get::<_, i64>(0)).optional()?;
                source_id = Some(known.map_or_else(|| add.insert([&digest, &source.text]), Ok)?);
            }
            let [url, path, package] = [&script.url, &script.path, &script.package].map(|text| text.as_str().into());
            rows.push([self.run(), url, path, package, source_id.into()]);
        }
        append(self.connection, "scripts", rows.into_iter())
    }

    fn functions(&self) -> Result<()> {
        let functions = self.profile.functions.iter().map(|function| {
            let [script, line, col, generated_line, generated_col] = self.place(function.place);
            let mapped = function.place.and_then(|place| place.generated);
            [
                self.run(),
                function.name.as_str().into(),
                script,
                line,
                col,
                function.end_line.into(),
                function.fingerprint.into(),
                function.category.as_str().into(),
                function.bailout_reason.as_deref().into(),
                function.library.as_deref().into(),
                function.symbol.as_deref().into(),
                mapped.map(|_| function.logged_name.as_str()).into(),
                self.script.cell(mapped.and(function.logged_script)),
                generated_line,
                generated_col,
            ]
        });
        append(self.connection, "functions", functions)?;
        let bailouts = self.profile.bailouts.iter().map(|bailout| {
            let [name, reason] = [&bailout.name, &bailout.reason].map(|text| text.as_str().into());
            [
                self.run(),
                name,
                reason,
                self.ids.function.cell(bailout.function),
                bailout.time_us.into(),
                bailout.segment.into(),
            ]
        });
        insert(self.connection, "disabled_optimizations", bailouts)
    }

    fn code(&self) -> Result<()> {
        let ids = self.ids;
        let code = self.profile.code.iter().map(|code| {
            let form = match code.form {
                Form::Bytecode => "bytecode",
                Form::Machine => "machine",
                Form::Shipped => "shipped",
            };
            [
                self.run(),
                ids.function.of(code.function).into(),
                code.tier.as_str().into(),
                form.into(),
                code.address.into(),
                code.size.into(),
                code.created_us.into(),
                code.segment.into(),
                code.attempt.into(),
                code.osr.into(),
                code.turbo_file.as_deref().into(),
            ]
        });
        append(self.connection, "code_objects", code)?;
        let inlinings = self.profile.inlinings.iter();
        insert(
            self.connection,
            "inlinings",
            inlinings.map(|pair| [ids.code.of(pair.0).into(), ids.function.of(pair.1).into()]),
        )
    }

    fn deopts(&self) -> Result<()> {
        let first = FirstId::unused(self.connection, "deopts")?;
        let mut frames = Vec::new();
        let deopts = self.profile.deopts.iter().enumerate().map(|(index, deopt)| {
            frames.extend(deopt.frames.iter().enumerate().map(|(depth, (function, place))| {
                let [script, line, col, generated_line, generated_col] = self.place(*place);
                [
                    first.nth(index),
                    depth.into(),
                    self.ids.function.cell(*function),
                    script,
                    line,
                    col,
                    generated_line,
                    generated_col,
                ]
            }));
            [
                self.run(),
                self.ids.code.cell(deopt.code),
                self.ids.function.cell(deopt.code.map(|code| self.profile.code[code].function)),
                deopt.time_us.into(),
                deopt.segment.into(),
                deopt.kind.as_str().into(),
                deopt.logged_kind.as_deref().into(),
                deopt.reason.as_deref().into(),
                deopt.by_collector.into(),
                deopt.loses_code.into(),
            ]
        });
        append(self.connection, "deopts", deopts)?;
        insert(self.connection, "deopt_frames", frames.into_iter())
    }

    fn inline_caches(&self) -> Result<()> {
        let first = FirstId::unused(self.connection, "inline_caches")?;
        let caches = self.profile.caches.iter().map(|cache| {
            let ([script, line, col, ..], function) = (self.place(cache.place), self.ids.function.cell(cache.function));
            [self.run(), function, script, line, col, cache.kind.into(), cache.property.as_str().into()]
        });
        append(self.connection, "inline_caches", caches)?;
        let mut events: Vec<_> = self.profile.ic_events.iter().map(|(event, times)| (*event, *times)).collect();
        events.sort_unstable_by_key(|event| event.0);
        let events = events.into_iter().map(|(event, (first_us, last_us))| {
            let (site, state) = (first.nth(event.cache as usize), u32::from(event.state));
            [self.run(), site, event.map.into(), state.into(), event.segment.into(), first_us.into(), last_us.into()]
        });
        insert(self.connection, "_ic_events", events)?;
        store::count_ic_events(self.connection, self.ids.run, "1")
    }

    fn timeline(&self) -> Result<()> {
        let (timeline, first) = (&self.profile.timeline, FirstId::unused(self.connection, "marks")?);
        let marks = timeline.marks.iter().enumerate().map(|(index, mark)| {
            [self.run(), first.nth(index), mark.label.as_str().into(), mark.kind.as_str().into(), mark.time_us.into()]
        });
        insert(self.connection, "marks", marks)?;
        let segments = timeline.segments.iter().enumerate().map(|(index, segment)| {
            [
                self.run(),
                index.into(),
                Value::Text(timeline.label(index)),
                self.profile.samples.labels[index].into(),
                segment.start_us.into(),
                segment.end_us.into(),
                segment.ticks_before.into(),
                segment.code_bytes_until_end.into(),
            ]
        });
        insert(self.connection, "_segments", segments)?;
        let spans = timeline.spans.iter().map(|span| {
            let start_us = timeline.segments[span.first].start_us;
            [
                self.run(),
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
        insert(self.connection, "_spans", spans)
    }

    fn samples(&self) -> Result<()> {
        let (ids, samples) = (self.ids, &self.profile.samples);
        let lines = self.profile.lines.iter().map(|line| {
            let (function, script) = (ids.function.of(line.function), self.script.of(line.script));
            [self.run(), function.into(), script.into(), line.line.into(), line.generated_line.into()]
        });
        append(self.connection, "lines", lines)?;
        let first = FirstId::unused(self.connection, "ticks")?;
        let ticks = samples.ticks.iter().enumerate().map(|(index, tick)| {
            let pc = self.profile.pcs.get(index);
            [
                self.run(),
                first.nth(index),
                tick.time_us.into(),
                tick.state.as_str().into(),
                ids.stack.of(tick.stack).into(),
                ids.line.cell(tick.line),
                tick.segment.into(),
                pc.map(|pc| pc.0).into(),
                ids.function.cell(pc.and_then(|pc| pc.1)),
            ]
        });
        insert(self.connection, "ticks", ticks)
    }
}

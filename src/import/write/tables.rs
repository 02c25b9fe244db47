//! Writes a profile's rows. Each array has a table's columns in the order of its migration.

use rusqlite::Connection;

use super::sources::Sources;
use crate::error::Result;
use crate::import::rows::{Form, Place, Profile};
use crate::model::Position;
use crate::store::{self, FirstId, FirstIds, append, insert};
use crate::value::Value;

struct Writer<'a> {
    connection: &'a Connection,
    profile: &'a Profile,
    ids: FirstIds,
    script: FirstId,
}

pub(super) fn write(
    connection: &Connection,
    profile: &Profile,
    ids: FirstIds,
    sources: &mut Sources<'_>,
) -> Result<()> {
    let writer = Writer { connection, profile, ids, script: FirstId::unused(connection, "scripts")? };
    writer.scripts(sources)?;
    writer.functions()?;
    writer.code()?;
    writer.deopts()?;
    writer.inline_caches()?;
    writer.lines()?;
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

    fn scripts(&self, sources: &mut Sources<'_>) -> Result<()> {
        let mut rows = Vec::new();
        for script in &self.profile.scripts {
            let source_id = script.source.as_ref().map_or(Ok(None), |source| sources.add(source))?;
            let url = if sources.are_kept { &script.url } else { script.url_without_text() };
            let [url, path, package] = [url, &script.path, &script.package].map(Value::from);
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

    fn lines(&self) -> Result<()> {
        let lines = self.profile.lines.iter().map(|line| {
            let (function, script) = (self.ids.function.of(line.function), self.script.of(line.script));
            [self.run(), function.into(), script.into(), line.line.into(), line.generated_line.into()]
        });
        append(self.connection, "lines", lines)
    }
}

//! Tells the kinds of record apart, and reads the simple ones.

use bstr::ByteSlice;

use super::fields::{Fields, number, unquote};
use super::{CodeCreation, Dialect, FrameReader, SourceInfo, Tick};
use crate::model::{DeoptKind, MarkKind};

/// Text fields are still escaped.
pub(crate) enum Record<'a> {
    Version {
        major: u32,
        minor: u32,
        text: String,
    },
    Platform(&'a [u8]),
    Library {
        path: &'a [u8],
        quoted: bool,
        start: u64,
        end: u64,
    },
    ProfilerBegin {
        interval_us: Option<i64>,
    },
    ProfilerEnd,
    CodeRange(u64),
    Code(CodeCreation<'a>),
    CodeMove {
        from: u64,
        to: u64,
    },
    CodeDelete(u64),
    SfiMove {
        from: u64,
        to: u64,
    },
    Source {
        script: i64,
        name: &'a [u8],
        text: &'a [u8],
    },
    SourceInfo(SourceInfo<'a>),
    OptimizationDisabled {
        name: &'a [u8],
        reason: &'a [u8],
    },
    Deopt(Deopt<'a>),
    /// With its frames, outermost first.
    Tick(Tick, Vec<u64>),
    InlineCache(InlineCache<'a>),
    Mark {
        kind: MarkKind,
        label: &'a [u8],
        time_us: Option<i64>,
        is_timer: bool,
    },
    /// The log abbreviates records in a way that we cannot read.
    Compressed,
    /// Known, and of no use to a profile.
    Ignored,
}

pub(crate) enum Line<'a> {
    Record(Record<'a>),
    /// A raw newline in a name may have split the record. Holds what it is if nothing follows.
    Unfinished(Option<Record<'a>>),
    /// A known kind of record, with fields that make no sense.
    Malformed,
    Unknown,
}

pub(crate) struct Deopt<'a> {
    pub time_us: i64,
    pub address: Option<u64>,
    pub inlining: Option<u32>,
    pub script_offset: Option<u32>,
    pub kind: DeoptKind,
    pub logged_kind: Option<&'a [u8]>,
    pub location: &'a [u8],
    pub reason: Option<&'a [u8]>,
}

/// Ordered from best to worst.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum IcState {
    NoFeedback,
    Uninitialized,
    Premonomorphic,
    Monomorphic,
    Polymorphic,
    Generic,
    Megamorphic,
}

pub(crate) struct InlineCache<'a> {
    pub kind: &'static str,
    pub pc: u64,
    pub time_us: Option<i64>,
    pub line: i64,
    pub col: i64,
    pub state: IcState,
    pub map: u64,
    pub key: &'a [u8],
}

const MAX_HEADER_BYTES: usize = 80;

const IC_KINDS: [&str; 9] = [
    "LoadIC",
    "StoreIC",
    "KeyedLoadIC",
    "KeyedStoreIC",
    "LoadGlobalIC",
    "StoreGlobalIC",
    "StoreInArrayLiteralIC",
    "DefineNamedOwnIC",
    "DefineKeyedOwnIC",
];

pub(crate) fn parse(line: &[u8], dialect: Dialect) -> Line<'_> {
    let mut fields = Fields::new(line);
    let kind = fields.next().unwrap_or_default();
    let record = match kind {
        b"tick" => tick(line),
        b"code-creation" => match CodeCreation::parse(fields, dialect) {
            Some(code) if code.lacks_tail() => {
                // Old logs have functions without a tail, and Node 8 cuts long lines.
                let is_whole = code.quoted || dialect.may_quote();
                return Line::Unfinished(is_whole.then_some(Record::Code(code)));
            }
            code => code.map(Record::Code),
        },
        b"code-disable-optimization" => match disabled_optimization(fields.rest(), dialect) {
            None => return Line::Unfinished(None),
            record => record,
        },
        b"code-source-info" => SourceInfo::parse(fields).map(Record::SourceInfo),
        b"code-deopt" => deopt(fields, dialect).map(Record::Deopt),
        b"code-move" => fields.address().zip(fields.address()).map(|(from, to)| Record::CodeMove { from, to }),
        b"sfi-move" => fields.address().zip(fields.address()).map(|(from, to)| Record::SfiMove { from, to }),
        b"code-delete" => fields.address().map(Record::CodeDelete),
        b"script-source" | b"script" => source(fields, dialect),
        b"timer-event" => timer(MarkKind::Instant, fields.rest(), dialect),
        b"timer-event-start" => timer(MarkKind::Start, fields.rest(), dialect),
        b"timer-event-end" => timer(MarkKind::End, fields.rest(), dialect),
        b"mark" if line.len() > kind.len() => Some(plain_mark(fields.rest())),
        b"v8-version" => version(fields),
        b"v8-platform" => fields.next().map(Record::Platform),
        b"shared-library" => library(fields, dialect),
        b"profiler" => profiler(fields),
        b"new" if fields.rest().starts_with(b"CodeRange,") => {
            fields.next().and(fields.address()).map(Record::CodeRange)
        }
        b"alias" if fields.rest().ends_with(b",code-creation") => Some(Record::Compressed),
        b"shared-library-end" => Some(Record::Ignored),
        _ if is_ignored(kind) && line.len() > kind.len() => Some(Record::Ignored),
        _ => match IC_KINDS.iter().find(|name| name.as_bytes() == kind) {
            Some(name) => inline_cache(name, fields).map(Record::InlineCache),
            None => return Line::Unknown,
        },
    };
    match record {
        Some(record) => Line::Record(record),
        // A word on its own is the program's output, not a broken record.
        None if line.len() == kind.len() => Line::Unknown,
        None => Line::Malformed,
    }
}

/// Takes off what Windows and editors put before the line feed.
pub(crate) fn without_line_end(mut line: &[u8]) -> &[u8] {
    while let [rest @ .., b'\r'] = line {
        line = rest;
    }
    line
}

/// Finds the header of a log that was appended to one cut in mid-line. That line may well parse.
pub(crate) fn find_late_header(line: &[u8]) -> Option<usize> {
    if !matches!(line, [.., b',', b'0' | b'1']) {
        return None;
    }
    let tail = line.len().saturating_sub(MAX_HEADER_BYTES);
    let start = memchr::memrchr_iter(b'v', &line[tail..])
        .map(|at| tail + at)
        .find(|at| line[*at..].starts_with(b"v8-version,"))?;
    (start > 0 && matches!(parse(&line[start..], Dialect::default()), Line::Record(_))).then_some(start)
}

/// Finds a record that starts in mid-line, after output that had no line end.
pub(crate) fn find_embedded(line: &[u8]) -> Option<usize> {
    let starts = [
        "tick,0x",
        "code-creation,",
        "code-deopt,",
        "code-move,0x",
        "code-source-info,0x",
        "script-source,",
        "timer-event",
    ];
    starts.iter().filter_map(|start| line.get(1..)?.find(start)).min().map(|at| at + 1)
}

fn is_ignored(kind: &[u8]) -> bool {
    matches!(
        kind,
        b"map"
            | b"map-create"
            | b"map-details"
            | b"map-move"
            | b"new"
            | b"delete"
            | b"function"
            | b"script-details"
            | b"compilation-cache"
            | b"feedback-vector"
            | b"current-time"
            | b"heap-capacity"
            | b"heap-available"
            | b"scavenge"
            | b"markcompact"
            | b"check-maps-depth"
            | b"code-disassemble"
            | b"api"
            | b"suspect-read"
            | b"active-runtime-timer"
            | b"function-creation"
            | b"function-move"
            | b"function-delete"
            | b"snapshot-pos"
            | b"CompareIC"
            | b"BinaryOpIC"
            | b"ToBooleanIC"
            | b"PatchIC"
    ) || kind.starts_with(b"heap-sample-")
}

fn tick(line: &[u8]) -> Option<Record<'_>> {
    let (tick, frames) = Tick::parse(line)?;
    Some(Record::Tick(tick, FrameReader::default().read(tick.pc, frames)?.to_vec()))
}

fn version(mut fields: Fields<'_>) -> Option<Record<'_>> {
    let (major, minor) = (fields.number()?, fields.number()?);
    let (build, patch): (u32, u32) = (fields.number()?, fields.number()?);
    let embedder = fields.next().filter(|field| number(field).is_none()).unwrap_or_default();
    Some(Record::Version { major, minor, text: format!("{major}.{minor}.{build}.{patch}{}", embedder.as_bstr()) })
}

fn library(mut fields: Fields<'_>, dialect: Dialect) -> Option<Record<'_>> {
    let quoted = dialect.may_quote() && fields.rest().starts_with(b"\"");
    let (path, start, end) = (fields.quotable(quoted)?, fields.address()?, fields.address()?);
    Some(Record::Library { path, quoted, start, end })
}

fn profiler(mut fields: Fields<'_>) -> Option<Record<'_>> {
    let event = fields.next()?;
    Some(match unquote(event) {
        // The oldest logs give "1", in milliseconds.
        b"begin" => match fields.number() {
            Some(1) if event.starts_with(b"\"") => Record::ProfilerBegin { interval_us: Some(1000) },
            interval_us => Record::ProfilerBegin { interval_us },
        },
        b"end" => Record::ProfilerEnd,
        b"compression" => Record::Compressed,
        _ => Record::Ignored,
    })
}

fn source(mut fields: Fields<'_>, dialect: Dialect) -> Option<Record<'_>> {
    // Later versions reuse `script` for events, which have a word here.
    let Some(script) = number(fields.next()?) else {
        return Some(Record::Ignored);
    };
    let quoted = dialect.always_quotes();
    let name = fields.quotable(quoted)?;
    if CodeCreation::is_message_script(name) {
        return Some(Record::Ignored);
    }
    Some(Record::Source { script, name, text: if quoted { unquote(fields.rest()) } else { fields.rest() } })
}

fn disabled_optimization(rest: &[u8], dialect: Dialect) -> Option<Record<'_>> {
    let quoted = dialect.may_quote() && rest.starts_with(b"\"");
    let (name, reason) = if quoted { unquote(rest).rsplit_once_str("\",\"")? } else { rest.rsplit_once_str(",")? };
    Some(Record::OptimizationDisabled { name, reason })
}

fn deopt(mut fields: Fields<'_>, dialect: Dialect) -> Option<Deopt<'_>> {
    let (time_us, _size): (i64, i64) = (fields.number()?, fields.number()?);
    let mut deopt = Deopt {
        time_us,
        address: None,
        inlining: None,
        script_offset: None,
        kind: DeoptKind::Unknown,
        logged_kind: None,
        location: b"",
        reason: None,
    };
    if fields.rest().is_empty() {
        return Some(deopt);
    }
    deopt.address = Some(fields.address()?);
    deopt.inlining = fields.number::<i64>()?.try_into().ok();
    deopt.script_offset = fields.number::<i64>()?.try_into().ok();
    let quoted = dialect.may_quote();
    let kind = fields.quotable(quoted)?;
    deopt.location = fields.quotable(quoted)?;
    let reason = fields.quotable(quoted)?;
    deopt.kind = match kind {
        _ if reason.contains_str("(OSR)") || reason.contains_str("OSR'd") => DeoptKind::Tiering,
        b"eager" | b"deopt-eager" | b"bailout" | b"eager-with-resume" => DeoptKind::Eager,
        b"soft" | b"deopt-soft" | b"bailout-soft" => DeoptKind::Soft,
        b"lazy" | b"deopt-lazy" => DeoptKind::Lazy,
        b"dependency-change" => DeoptKind::Invalidated,
        _ => DeoptKind::Unknown,
    };
    Some(Deopt { logged_kind: Some(kind), reason: Some(reason), ..deopt })
}

fn inline_cache<'a>(kind: &'static str, mut fields: Fields<'a>) -> Option<InlineCache<'a>> {
    let pc = fields.address()?;
    // States can be digits too, so the map's place tells whether there is a time.
    let mut ahead = fields;
    let has_time = (0..4).all(|_| ahead.next().is_some()) && ahead.next()?.len() == 1;
    let time_us = if has_time { Some(fields.number()?) } else { None };
    let (line, col, _old_state) = (fields.number()?, fields.number()?, fields.next()?);
    let state = match fields.next()? {
        b"0" => IcState::Uninitialized,
        b"." => IcState::Premonomorphic,
        b"1" | b"^" => IcState::Monomorphic,
        b"P" | b"H" => IcState::Polymorphic,
        b"G" => IcState::Generic,
        b"N" | b"D" => IcState::Megamorphic,
        _ => IcState::NoFeedback,
    };
    Some(InlineCache { kind, pc, time_us, line, col, state, map: fields.address()?, key: fields.next()? })
}

fn timer(kind: MarkKind, rest: &[u8], dialect: Dialect) -> Option<Record<'_>> {
    let (name, time) = rest.rsplit_once_str(",")?;
    let label = if dialect.may_quote() { unquote(name) } else { name };
    if label.starts_with(b"V8.") {
        return Some(Record::Ignored);
    }
    Some(Record::Mark { kind, label, time_us: Some(number(time)?), is_timer: true })
}

/// `mark,LABEL[,TIME_US]`, which embedders write.
fn plain_mark(rest: &[u8]) -> Record<'_> {
    let timed = rest.rsplit_once_str(",").and_then(|(label, time)| Some((label, Some(number(time)?))));
    let (label, time_us) = timed.unwrap_or((rest, None));
    Record::Mark { kind: MarkKind::Instant, label: unquote(label), time_us, is_timer: false }
}

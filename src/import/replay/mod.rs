//! Follows one isolate's log in order, and gathers what the rows will be made from.

mod code;
mod code_map;
mod inline_caches;
mod sampled;

use super::notes::Notes;
use super::rows::{Mark, RunInfo};
use crate::model::{CodeId, DeoptKind, MarkKind, NoteKind, Tier};
use crate::symbols::Library;
use crate::v8log::{CodeCreation, Deopt, Dialect, Record, Text, Tick};
pub(super) use code::{LoggedCode, LoggedFunction};
pub(super) use inline_caches::LoggedCaches;
pub(super) use sampled::{LoggedTick, Sampled, Site};

pub(super) struct LoggedScript {
    pub id: i64,
    pub name: Box<[u8]>,
}

pub(super) struct LoggedDeopt {
    pub time_us: i64,
    pub segment: u32,
    pub address: Option<u64>,
    pub code: Option<CodeId>,
    pub inlining: Option<u32>,
    pub script_offset: Option<u32>,
    pub kind: DeoptKind,
    pub logged_kind: Option<String>,
    pub location: String,
    pub reason: Option<String>,
}

pub(super) struct LoggedBailout {
    pub name: Box<[u8]>,
    pub reason: String,
    /// How many code objects came before it.
    pub code_count: usize,
    pub time_us: Option<i64>,
    pub segment: u32,
}

#[derive(Default)]
pub(super) struct Replay {
    pub dialect: Dialect,
    pub info: RunInfo,
    pub notes: Notes,
    /// The line of the file that is being read.
    pub line: u64,
    /// After each record, a hash of all so far. An earlier import of the same log is a prefix.
    pub digests: Vec<u64>,
    pub has_begun: bool,
    pub has_ended: bool,
    pub libraries: Vec<Library>,
    pub code_range: Option<u64>,
    pub code: LoggedCode,
    pub scripts: Vec<LoggedScript>,
    pub sampled: Sampled,
    pub deopts: Vec<LoggedDeopt>,
    pub bailouts: Vec<LoggedBailout>,
    pub caches: LoggedCaches,
    pub marks: Vec<Mark>,
    /// The `sfi` and `kind` of the last mark, while it is a script that V8 may yet log again.
    last_mark_script: Option<(Option<u64>, Option<i64>)>,
    time_us: Option<i64>,
}

impl Replay {
    pub fn note(&mut self, kind: NoteKind) {
        self.notes.count(kind, Some(self.line));
    }

    pub fn has_records(&self) -> bool {
        !self.digests.is_empty()
    }

    pub fn digest(&mut self, record_hash: u64) {
        let so_far = self.digests.last().copied().unwrap_or(0);
        self.digests.push(so_far.rotate_left(23).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ record_hash);
    }

    fn segment(&self) -> u32 {
        self.marks.len() as u32
    }

    /// Undoes the wrapping of 32-bit times: the time meant is the one nearest to the last.
    fn clock(&mut self, logged: i64) -> i64 {
        let time = match self.time_us {
            Some(last) if logged < 1 << 32 && last - logged > 1 << 31 => {
                last + i64::from(logged.wrapping_sub(last) as i32)
            }
            _ => logged,
        };
        self.time_us = Some(time);
        self.info.duration_us = self.info.duration_us.max(self.time_us);
        time
    }

    pub fn apply(&mut self, record: Record<'_>) {
        let dialect = self.dialect;
        match record {
            Record::Tick(tick, frames) => self.tick(&tick, &frames),
            Record::Code(code) => self.create_code(&code),
            Record::SourceInfo(info) => self.code.describe(&info),
            Record::CodeMove { from, to } => {
                if self.code.map.relocate(from, to, dialect.moves_heap_objects()).is_none() {
                    self.note(NoteKind::UnknownMove);
                }
            }
            Record::CodeDelete(address) => drop(self.code.map.remove(address)),
            Record::SfiMove { from, to } => self.code.move_sfi(from, to),
            Record::Source { script, name, .. } => self.scripts.push(LoggedScript { id: script, name: name.into() }),
            Record::Deopt(deopt) => self.deopt(&deopt),
            Record::OptimizationDisabled { name, reason } => self.bailouts.push(LoggedBailout {
                name: name.into(),
                reason: Text::Bytes.decode(reason, dialect),
                code_count: self.code.rows.len(),
                time_us: self.time_us,
                segment: self.segment(),
            }),
            Record::InlineCache(cache) => {
                let time_us = cache.time_us.map(|time| self.clock(time)).or(self.time_us);
                let site = self.sampled.site(cache.pc, &self.code.map);
                self.caches.add(&cache, site, time_us, self.segment());
            }
            Record::Mark { kind, label, time_us, is_timer } => {
                let label = Text::Bytes.decode(label, dialect);
                // `record` marks console.timeStamp itself, and some versions then log it too.
                let is_echo = self.last_mark_script.take().is_some() && is_timer && self.is_last_mark(kind, &label);
                if !is_echo {
                    self.mark(kind, label, time_us);
                }
            }
            Record::Version { major, minor, text } => {
                self.dialect.version = Some((major, minor));
                self.info.v8_version = Some(text);
                if self.dialect.is_newer_than_known() {
                    self.note(NoteKind::NewerV8);
                }
            }
            Record::Platform(name) => self.info.platform = Some(Text::Bytes.decode(name, dialect)),
            Record::Library { path, quoted, start, end } => {
                self.dialect.looks_old |= quoted;
                let path = Text::Bytes.decode(path, self.dialect);
                match self.libraries.last_mut().filter(|last| last.start == start && last.path == path) {
                    Some(library) => library.end = library.end.max(end),
                    None => self.libraries.push(Library { path, start, end }),
                }
            }
            Record::ProfilerBegin { interval_us } => {
                self.has_begun = true;
                self.info.interval_us = interval_us.filter(|interval| *interval > 0);
            }
            Record::ProfilerEnd => self.has_ended = true,
            Record::CodeRange(address) => self.code_range = Some(address),
            Record::Compressed | Record::Ignored => {}
        }
    }

    pub fn tick(&mut self, tick: &Tick, frames: &[u64]) {
        self.dialect.looks_old |= tick.has_stack_pointer;
        if tick.overflow {
            self.note(NoteKind::Overflow);
        }
        let time_us = tick.time_us.map(|time| self.clock(time));
        self.sampled.add(tick, frames, &self.code.map, time_us, self.segment());
    }

    fn create_code(&mut self, code: &CodeCreation<'_>) {
        self.dialect.looks_old |= code.quoted;
        if let Some((kind, label)) = code.as_mark(self.dialect) {
            // --interpreted-frames-native-stack logs each script again, as another kind of code.
            let is_twin = self.last_mark_script.is_some_and(|(sfi, other)| sfi == code.sfi && other != code.kind);
            if !(is_twin && self.is_last_mark(kind, &label)) {
                self.mark(kind, label, code.time_us);
                self.last_mark_script = Some((code.sfi, code.kind));
            }
        } else if let Some(json) = code.as_run_description(self.dialect) {
            self.info.description = serde_json::from_str(&json).ok();
        } else {
            let time_us = code.time_us.map(|time| self.clock(time));
            if self.code.create(code, self.dialect, time_us, self.segment()) == Tier::Unknown {
                self.note(NoteKind::UnknownMarker);
            }
            return;
        }
        self.code.map.evict(code.address, code.address + code.size);
    }

    fn is_last_mark(&self, kind: MarkKind, label: &str) -> bool {
        self.marks.last().is_some_and(|last| last.kind == kind && last.label == label)
    }

    fn mark(&mut self, kind: MarkKind, label: String, time_us: Option<i64>) {
        let time_us = time_us.map(|time| self.clock(time)).or(self.time_us);
        self.marks.push(Mark { label, kind, time_us, ticks_before: self.sampled.ticks.len() });
    }

    fn deopt(&mut self, deopt: &Deopt<'_>) {
        let time_us = self.clock(deopt.time_us);
        let text = |field| Text::Bytes.decode(field, self.dialect);
        self.deopts.push(LoggedDeopt {
            time_us,
            segment: self.segment(),
            address: deopt.address,
            code: deopt.address.and_then(|address| self.code.map.starting_at(address)),
            inlining: deopt.inlining,
            script_offset: deopt.script_offset,
            kind: deopt.kind,
            logged_kind: deopt.logged_kind.map(text),
            location: text(deopt.location),
            reason: deopt.reason.map(text),
        });
    }
}

//! Counts oddities, and words them for users.

use std::collections::BTreeMap;

use crate::model::{Note, NoteKind};

/// A note names this many files or functions, then only counts.
const MAX_DETAILS: u64 = 5;

#[derive(Default)]
pub(super) struct Notes(BTreeMap<NoteKind, Note>);

impl Notes {
    pub fn count(&mut self, kind: NoteKind, line: Option<u64>) -> &mut Note {
        let new = || Note { kind, count: 0, first_line: line, message: explanation(kind).into() };
        let note = self.0.entry(kind).or_insert_with(new);
        note.count += 1;
        note
    }

    pub fn detail(&mut self, kind: NoteKind, detail: impl std::fmt::Display) {
        let note = self.count(kind, None);
        match note.count {
            1 => note.message += &format!(": {detail}"),
            2..=MAX_DETAILS => note.message += &format!("; {detail}"),
            count if count == MAX_DETAILS + 1 => note.message += "; and more",
            _ => {}
        }
    }

    pub fn total(&self, kind: NoteKind) -> u64 {
        self.0.get(&kind).map_or(0, |note| note.count)
    }

    pub fn to_vec(&self) -> Vec<Note> {
        self.0.values().cloned().collect()
    }
}

fn explanation(kind: NoteKind) -> &'static str {
    match kind {
        NoteKind::Truncated => {
            "the log is truncated: the program was killed or is still running, or the copy was cut short; an unfinished last record is left out"
        }
        NoteKind::MixedIsolates => {
            "several isolates wrote over each other in this file, so records are lost and others mixed; record without --no-logfile-per-isolate"
        }
        NoteKind::Concatenated => {
            "the file holds several logs, and each became a run; unless you joined them yourself, record without --no-logfile-per-isolate"
        }
        NoteKind::NoCode => {
            "the log has ticks but no code records, so JavaScript has no names; import the whole log, not its tail, and record with --prof rather than --prof-cpp"
        }
        NoteKind::NewerV8 => {
            "the log is from a newer V8 than this v8prof knows, so tiers and VM states may be misnamed; upgrade v8prof"
        }
        NoteKind::MalformedRecord => "broken records were skipped",
        NoteKind::UnknownRecord => "lines that are no known record, such as the program's own output, were skipped",
        NoteKind::UnknownMarker => "code with an unknown tier marker was given the tier `unknown`",
        NoteKind::UnknownState => "ticks with an unknown VM state were given the state `unknown`",
        NoteKind::UnknownFrame => "addresses of callers that lie in no known code were left out of the stacks",
        NoteKind::UnknownMove => "moves of code that was never logged were ignored",
        NoteKind::Overflow => "V8's sample queue overflowed and ticks were lost; record with a longer interval",
        NoteKind::BadInlining => "inlining tables that make no sense were ignored",
        NoteKind::AmbiguousSource => {
            "Node 10 logs a line break and the text \\n alike, so scripts with both have no lines"
        }
        NoteKind::AmbiguousBailout => "V8 disabled the optimization of a function that has namesakes",
        NoteKind::SymbolsMissing => "native code has no names; pass --symbols DIR with the recording machine's copy of",
        NoteKind::SourceMap => "source maps were not used",
        NoteKind::TurboFile => "Turbolizer files were not linked",
    }
}

//! One run as the tables will hold it, with ids that count from the run's first row.

mod functions;
mod package;
mod scripts;
mod timeline;

use foldhash::HashMap;
use serde::Deserialize;

use crate::model::{CodeId, DeoptKind, FunctionId, Note, Tier};
pub(super) use functions::{Function, Functions, Line, Lines};
pub(super) use scripts::{Place, Scripts, Source};
pub(super) use timeline::{Mark, Timeline};

/// All but the timeline, the ticks and their stacks, which are stored before the rest is known.
#[derive(Default)]
pub(super) struct Profile {
    pub info: RunInfo,
    pub scripts: Vec<scripts::Script>,
    pub functions: Vec<Function>,
    pub code: Vec<Code>,
    pub inlinings: Vec<(CodeId, FunctionId)>,
    pub lines: Vec<Line>,
    pub deopts: Vec<Deopt>,
    pub bailouts: Vec<Bailout>,
    pub caches: Vec<InlineCache>,
    pub ic_events: IcEvents,
    pub notes: Vec<Note>,
}

#[derive(Default)]
pub(super) struct RunInfo {
    pub format: &'static str,
    pub v8_version: Option<String>,
    pub platform: Option<String>,
    pub description: Option<Description>,
    /// The same for all isolates of one process, if the log tells which process it was.
    pub process: Option<String>,
    pub interval_us: Option<i64>,
    pub duration_us: Option<i64>,
    pub deopts_logged: bool,
}

/// What `record`'s preload says of an isolate.
#[derive(Deserialize)]
pub(super) struct Description {
    pub name: String,
    pub command: String,
    pub started_at: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Bytecode,
    Machine,
    Shipped,
}

pub(super) struct Code {
    pub function: FunctionId,
    pub tier: Tier,
    pub form: Form,
    pub address: u64,
    pub size: u64,
    pub created_us: Option<i64>,
    pub segment: u32,
    pub attempt: Option<u32>,
    pub osr: Option<bool>,
    pub turbo_file: Option<String>,
}

pub(super) struct Deopt {
    pub code: Option<CodeId>,
    pub time_us: i64,
    pub segment: u32,
    pub kind: DeoptKind,
    pub logged_kind: Option<String>,
    pub reason: Option<String>,
    pub by_collector: bool,
    pub loses_code: bool,
    /// Innermost first; never empty.
    pub frames: Vec<(Option<FunctionId>, Option<Place>)>,
}

pub(super) struct Bailout {
    pub name: String,
    pub reason: String,
    pub function: Option<FunctionId>,
    pub time_us: Option<i64>,
    pub segment: u32,
}

pub(super) struct InlineCache {
    pub function: Option<FunctionId>,
    pub place: Option<Place>,
    pub kind: &'static str,
    pub property: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct IcEvent {
    pub cache: u32,
    pub map: i64,
    pub state: u8,
    pub segment: u32,
}

/// When each event was first and last seen.
pub(super) type IcEvents = HashMap<IcEvent, (Option<i64>, Option<i64>)>;

//! Ids and the fixed words that the tables use.

use std::fmt;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// A run's `id` in a store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RunId(pub i64);

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A position in one of a run's in-memory tables. In a store, the row's id is the position plus
/// the id of the run's first row.
pub(crate) trait Id: Copy {
    fn at(index: usize) -> Self;
    fn index(self) -> usize;

    /// Appends `item` to `table` and returns its id.
    fn push<T>(table: &mut Vec<T>, item: T) -> Self {
        table.push(item);
        Self::at(table.len() - 1)
    }
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        // Non-zero, so that an optional id is still four bytes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(NonZeroU32);

        impl Id for $name {
            fn at(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }
        impl<T> Index<$name> for Vec<T> {
            type Output = T;
            fn index(&self, id: $name) -> &T {
                &self.as_slice()[Id::index(id)]
            }
        }
        impl<T> IndexMut<$name> for Vec<T> {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self.as_mut_slice()[Id::index(id)]
            }
        }
    )*};
}

ids! {
    ScriptId,
    FunctionId,
    CodeId,
    StackId,
    /// A distinct frame: a function in one code object, inlined or not.
    FrameId,
    /// A source line of one function.
    LineId,
    /// A distinct sampled address, as an offset into the code that lived there.
    SiteId,
    /// A function as the log names it, before namesakes are merged.
    LoggedFunctionId,
}

/// The name of a function that has none.
pub(crate) const ANONYMOUS: &str = "(anonymous)";
/// The name of a script that has none.
pub(crate) const EVAL: &str = "(eval)";
/// The label of the segment before the first mark.
pub(crate) const FIRST_SEGMENT: &str = "(start)";

/// Defines an enum whose variants are stored as fixed words.
macro_rules! words {
    ($(#[$doc:meta])* $vis:vis $name:ident { $($variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        $vis enum $name {
            $(#[doc = concat!("`", $word, "`")] #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// The word that stands for this value in the tables.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;
            fn from_str(word: &str) -> Result<Self, String> {
                match word {
                    $($word => Ok(Self::$variant),)*
                    _ => Err(format!("expected one of: {}", [$($word),*].join(", "))),
                }
            }
        }
    };
}

words! {
    /// What kind of code a function is.
    pub Category {
        Js = "js",
        Builtin = "builtin",
        RegExp = "regexp",
        Wasm = "wasm",
        Native = "native",
        Library = "library",
        Gc = "gc",
        Wait = "wait",
        Unknown = "unknown",
    }
}

words! {
    /// Which compiler made a code object.
    pub Tier {
        Interpreter = "interpreter",
        Baseline = "baseline",
        Maglev = "maglev",
        Turbofan = "turbofan",
        Turboprop = "turboprop",
        FullCodegen = "fullcodegen",
        Crankshaft = "crankshaft",
        Liftoff = "liftoff",
        Builtin = "builtin",
        Handler = "handler",
        Stub = "stub",
        RegExp = "regexp",
        Unknown = "unknown",
    }
}

impl Tier {
    pub(crate) fn is_optimized(self) -> bool {
        matches!(self, Self::Maglev | Self::Turbofan | Self::Turboprop | Self::Crankshaft)
    }
}

words! {
    /// What V8 said it was doing when a tick was sampled.
    pub VmState {
        Js = "js",
        Gc = "gc",
        Parser = "parser",
        BytecodeCompiler = "bytecode_compiler",
        Compiler = "compiler",
        Other = "other",
        External = "external",
        AtomicsWait = "atomics_wait",
        Idle = "idle",
        Logging = "logging",
        IdleExternal = "idle_external",
        Unknown = "unknown",
    }
}

impl VmState {
    pub(crate) fn is_waiting(self) -> bool {
        matches!(self, Self::AtomicsWait | Self::Idle | Self::IdleExternal)
    }
}

words! {
    /// How optimized code came to be left.
    pub DeoptKind {
        Eager = "eager",
        Soft = "soft",
        Lazy = "lazy",
        Invalidated = "invalidated",
        Tiering = "tiering",
        Unknown = "unknown",
    }
}

words! {
    pub(crate) MarkKind {
        Instant = "instant",
        Start = "start",
        End = "end",
    }
}

words! {
    /// Something odd about a log or the files it refers to.
    pub NoteKind {
        Truncated = "truncated",
        MixedIsolates = "mixed_isolates",
        Concatenated = "concatenated",
        NoCode = "no_code",
        NewerV8 = "newer_v8",
        MalformedRecord = "malformed_record",
        UnknownRecord = "unknown_record",
        UnknownMarker = "unknown_marker",
        UnknownState = "unknown_state",
        UnknownFrame = "unknown_frame",
        UnknownMove = "unknown_move",
        Overflow = "overflow",
        BadInlining = "bad_inlining",
        AmbiguousSource = "ambiguous_source",
        AmbiguousBailout = "ambiguous_bailout",
        SymbolsMissing = "symbols_missing",
        SourceMap = "source_map",
        TurboFile = "turbo_file",
    }
}

impl NoteKind {
    /// Whether the log itself is incomplete or suspect, which a strict import refuses.
    pub fn is_damage(self) -> bool {
        matches!(
            self,
            Self::Truncated
                | Self::MixedIsolates
                | Self::Concatenated
                | Self::NoCode
                | Self::NewerV8
                | Self::MalformedRecord
        )
    }
}

/// One kind of oddity met during an import: a row of `import_notes`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Note {
    /// What was met.
    pub kind: NoteKind,
    /// How often.
    pub count: u64,
    /// The line of the log where it was first met, if it belongs to a line.
    pub first_line: Option<u64>,
    /// What it means and, where there is one, the way out.
    pub message: String,
}

/// A line and column, both from 1. Columns count UTF-16 units, as V8's do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Position {
    pub line: u32,
    /// Absent in logs from before 2013.
    pub col: Option<u32>,
}

impl Position {
    pub fn new(line: u32, col: u32) -> Self {
        Self { line, col: Some(col) }
    }
}

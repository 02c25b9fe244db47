//! Everything that depends on which V8 wrote the log.

use crate::model::VmState;

/// The newest V8 whose logs have been checked against this parser.
const NEWEST_KNOWN_MAJOR: u32 = 14;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dialect {
    /// Major and minor, from the header.
    pub version: Option<(u32, u32)>,
    /// Without a header: a quoted name was seen, so the log is from before 2015.
    pub looks_old: bool,
}

impl Dialect {
    fn before(self, major: u32, minor: u32) -> bool {
        self.version.map_or(self.looks_old, |version| version < (major, minor))
    }

    pub fn is_newer_than_known(self) -> bool {
        self.version.is_some_and(|(major, _)| major > NEWEST_KNOWN_MAJOR)
    }

    pub(super) fn may_quote(self) -> bool {
        self.version.is_none() || self.before(6, 8)
    }

    pub(super) fn always_quotes(self) -> bool {
        self.before(6, 4)
    }

    /// Node 10 leaves a backslash as it is, so `\n` may be two characters of the text.
    pub fn leaves_backslashes(self) -> bool {
        !self.always_quotes() && self.before(7, 0)
    }

    pub(super) fn escapes_function_names(self) -> bool {
        !self.always_quotes() && self.before(8, 9)
    }

    pub(super) fn has_ignition(self) -> bool {
        !self.before(5, 9)
    }

    pub(super) fn plus_means_turboprop(self) -> bool {
        self.before(10, 0)
    }

    /// The `kind` of builtins, for logs that list none.
    pub fn builtin_kind(self) -> i64 {
        match () {
            () if self.before(6, 4) => 5,
            () if self.before(8, 9) => 3,
            () if self.before(14, 0) => 2,
            () => 3,
        }
    }

    /// `code-move` gives the heap object's address, a header's length before the code.
    pub fn moves_heap_objects(self) -> bool {
        self.before(8, 4)
    }

    /// The size in `code-creation` includes the tables that follow the instructions.
    pub fn counts_tables_as_code(self) -> bool {
        self.before(8, 9)
    }

    /// Whether `--prof` alone writes `code-deopt` records.
    pub fn always_logs_deopts(self) -> bool {
        self.version.is_some_and(|version| ((6, 2)..(8, 9)).contains(&version))
    }

    pub fn marks_osr(self) -> bool {
        self.version.is_some_and(|version| version >= (14, 6))
    }

    /// Node's own modules have plain relative names, without `node:`.
    pub fn has_bare_core_modules(self) -> bool {
        self.before(8, 6)
    }

    pub fn vm_state(self, number: u8) -> VmState {
        use VmState::*;
        let states: &[VmState] = if self.before(6, 3) {
            &[Js, Gc, Compiler, Other, External, Idle, Parser, BytecodeCompiler]
        } else if self.before(8, 2) {
            &[Js, Gc, Parser, BytecodeCompiler, Compiler, Other, External, Idle]
        } else {
            &[Js, Gc, Parser, BytecodeCompiler, Compiler, Other, External, AtomicsWait, Idle, Logging, IdleExternal]
        };
        states.get(usize::from(number)).copied().unwrap_or(Unknown)
    }
}

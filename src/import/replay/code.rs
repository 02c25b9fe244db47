//! Follows code objects and the functions that they belong to.

use std::ops::Range;

use foldhash::HashMap;

use super::code_map::CodeMap;
use crate::import::rows::{Code, Form};
use crate::model::{CodeId, FunctionId, Id, LoggedFunctionId, Tier};
use crate::v8log::{CodeCreation, CodeKind, Dialect, PositionTable, SourceInfo};

#[derive(Clone)]
pub(in crate::import) struct LoggedFunction {
    pub kind: CodeKind,
    /// The name as logged; for a function, with its script and position.
    pub field: Box<[u8]>,
    pub has_location: bool,
    /// V8's id of the script.
    pub script: Option<i64>,
    /// In the script, in UTF-16 units.
    pub extent: Option<Range<u32>>,
}

/// What is known of a code object beyond its row.
pub(in crate::import) struct CodeDetail {
    pub function: LoggedFunctionId,
    /// The marker was empty, as for a function whose optimization is disabled.
    pub unmarked: bool,
    sfi: Option<u64>,
    tables: Range<usize>,
    pub inlined: Box<[Option<LoggedFunctionId>]>,
}

#[derive(Default)]
pub(in crate::import) struct LoggedCode {
    pub map: CodeMap,
    /// Their `function` is filled in once functions are resolved.
    pub rows: Vec<Code>,
    pub details: Vec<CodeDetail>,
    pub functions: Vec<LoggedFunction>,
    by_sfi: HashMap<u64, LoggedFunctionId>,
    /// The text of all position tables, end to end.
    tables: Vec<u8>,
    builtin_kind: Option<i64>,
    /// V8 first lists the stubs that it ships with; any after the first function are new.
    has_compiled: bool,
}

impl LoggedCode {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn create(&mut self, code: &CodeCreation<'_>, dialect: Dialect, time_us: Option<i64>, segment: u32) -> Tier {
        if code.tag == b"Builtin" {
            // Node 8 lists some inline-cache code as builtins too, but never first.
            self.builtin_kind = self.builtin_kind.or(code.kind.filter(|kind| (2..=5).contains(kind)));
        }
        let (kind, tier) = code.classify(dialect, self.builtin_kind.unwrap_or(dialect.builtin_kind()));
        self.has_compiled |= kind == CodeKind::Js;
        let form = match tier {
            Tier::Interpreter => Form::Bytecode,
            Tier::Builtin | Tier::Handler => Form::Shipped,
            Tier::Stub if !self.has_compiled => Form::Shipped,
            _ => Form::Machine,
        };
        let is_builtin_again = kind == CodeKind::Builtin && code.has_function_tag();
        let function = match self.map.starting_at(code.address).filter(|_| is_builtin_again) {
            Some(builtin) => self.details[builtin].function,
            None => self.function_of(code, kind),
        };
        let id = CodeId::push(
            &mut self.rows,
            Code {
                function: FunctionId::at(0),
                tier,
                form,
                address: code.address,
                size: code.size,
                created_us: time_us,
                segment,
                attempt: None,
                osr: (tier.is_optimized() && (code.is_osr() || dialect.marks_osr())).then(|| code.is_osr()),
                turbo_file: None,
            },
        );
        let unmarked = kind == CodeKind::Js && code.sfi.is_some() && code.marker.is_empty();
        self.details.push(CodeDetail { function, unmarked, sfi: code.sfi, tables: 0..0, inlined: Box::default() });
        self.map.insert(id, code.address, code.size);
        tier
    }

    fn function_of(&mut self, code: &CodeCreation<'_>, kind: CodeKind) -> LoggedFunctionId {
        let known = code.sfi.and_then(|sfi| self.by_sfi.get(&sfi).copied());
        // The address of a collected function is given to another.
        if let Some(id) = known.filter(|id| *self.functions[*id].field == *code.name) {
            return id;
        }
        let has_location = code.has_function_tag();
        // Old inline-cache code is named only by its property.
        let field = match code.tag {
            b"Builtin" | b"BytecodeHandler" | b"Stub" | b"RegExp" | b"Callback" => code.name.into(),
            _ if has_location => code.name.into(),
            tag => [tag, b": ", code.name].concat().into(),
        };
        let id =
            Id::push(&mut self.functions, LoggedFunction { kind, field, has_location, script: None, extent: None });
        self.by_sfi.extend(code.sfi.map(|sfi| (sfi, id)));
        id
    }

    pub fn move_sfi(&mut self, from: u64, to: u64) {
        match self.by_sfi.remove(&from) {
            Some(function) => self.by_sfi.insert(to, function),
            None => self.by_sfi.remove(&to),
        };
    }

    pub fn describe(&mut self, info: &SourceInfo<'_>) {
        let Some(id) = self.map.starting_at(info.address) else { return };
        let detail = &mut self.details[id];
        // Code from `eval` can have both the name and the sfi of a collected function.
        if self.functions[detail.function].script.is_some_and(|script| script != info.script) {
            let namesake = self.functions[detail.function].clone();
            detail.function = Id::push(&mut self.functions, namesake);
            self.by_sfi.extend(detail.sfi.map(|sfi| (sfi, detail.function)));
        }
        let function = &mut self.functions[detail.function];
        function.script = Some(info.script);
        function.extent =
            u32::try_from(info.start.max(0)).ok().zip(u32::try_from(info.end).ok()).map(|(start, end)| start..end);
        detail.tables = self.tables.len()..self.tables.len() + info.tables.len();
        self.tables.extend_from_slice(info.tables);
        detail.inlined = info.inlined_sfis().map(|sfi| self.by_sfi.get(&sfi?).copied()).collect();
    }

    pub fn position_table(&self, id: CodeId) -> PositionTable {
        PositionTable::parse(&self.tables[self.details[id].tables.clone()])
    }
}

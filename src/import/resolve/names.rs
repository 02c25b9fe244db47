//! Gives logged code its function, script and source positions.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::import::ImportOptions;
use crate::import::notes::Notes;
use crate::import::replay::{LoggedCode, LoggedFunction, LoggedScript};
use crate::import::rows::{Form, Function, Functions, Place, Scripts, Source};
use crate::model::{Category, CodeId, EVAL, FunctionId, Id, LoggedFunctionId, NoteKind, Position, ScriptId};
use crate::v8log::{CodeKind, Dialect, FunctionName, Inlining, PositionTable, Text};

/// A function, if the log names it, and an offset into its script.
pub(super) type SourceFrame = (Option<LoggedFunctionId>, Option<u32>);

pub(super) struct Names {
    pub dialect: Dialect,
    pub notes: Notes,
    pub scripts: Scripts,
    pub functions: Functions,
    pub code: LoggedCode,
    /// By logged function.
    pub merged: Vec<FunctionId>,
    tables: HashMap<CodeId, PositionTable>,
    /// Scripts whose text is not what V8 counted offsets in.
    garbled: HashSet<ScriptId>,
}

impl Names {
    pub fn new(
        mut code: LoggedCode,
        scripts: impl Iterator<Item = (LoggedScript, Arc<Source>)>,
        dialect: Dialect,
        notes: Notes,
        options: &ImportOptions,
    ) -> Self {
        let logged = std::mem::take(&mut code.functions);
        let mut names = Self {
            dialect,
            notes,
            scripts: Scripts::new(options, dialect.has_bare_core_modules()),
            functions: Functions::default(),
            code,
            merged: Vec::new(),
            tables: HashMap::default(),
            garbled: HashSet::default(),
        };
        let mut by_id = HashMap::default();
        let mut known = HashSet::default();
        for (logged, source) in scripts {
            let url = match &*logged.name {
                b"" | b"<unknown>" => EVAL.into(),
                name => Text::Path.decode(name, dialect),
            };
            let script = names.scripts.add(url, Some(source), &mut names.notes);
            by_id.insert(logged.id, script);
            known.insert(logged.name);
        }
        let anonymous = logged.iter().filter(|function| function.has_location);
        known
            .extend(anonymous.filter_map(|function| FunctionName::script_if_anonymous(&function.field)).map(Box::from));
        known.remove(&b""[..]);

        for function in &logged {
            let script = function.script.and_then(|id| by_id.get(&id).copied());
            let id = names.merge(function, script, &known);
            names.merged.push(id);
        }
        names.code.functions = logged;
        names.number_attempts();
        names
    }

    fn merge(&mut self, logged: &LoggedFunction, script: Option<ScriptId>, known: &HashSet<Box<[u8]>>) -> FunctionId {
        let dialect = self.dialect;
        match logged.kind {
            CodeKind::RegExp => {
                return self.functions.named(Category::RegExp, &Text::Content.decode(&logged.field, dialect));
            }
            CodeKind::Builtin if !logged.has_location => {
                return self.functions.named(Category::Builtin, &Text::Bytes.decode(&logged.field, dialect));
            }
            // Two modules can both have a wasm-function[0].
            CodeKind::Wasm => {
                let function = Function::new(Category::Wasm, &Text::Bytes.decode(&logged.field, dialect));
                return Id::push(&mut self.functions.rows, function);
            }
            _ => {}
        }
        let parts = FunctionName::split(&logged.field, |script| known.contains(script));
        let (name, url) = (parts.name(dialect), Text::Path.decode(parts.script, dialect));
        if logged.kind == CodeKind::Builtin {
            return self.functions.named(Category::Builtin, &name);
        }
        // Script ids repeat where isolates share a file, so the name has the last word.
        let script = script.filter(|script| url.is_empty() || self.scripts.rows[*script].url == url);
        let is_placed = script.is_some() || !url.is_empty();
        if !is_placed && parts.position.is_none() {
            return self.functions.named(Category::Js, &name);
        }
        let script = script.unwrap_or_else(|| self.scripts.named(if is_placed { &url } else { EVAL }, &mut self.notes));
        let mut function = Function::in_script(&name, script, parts.position, &mut self.scripts);
        self.check_text(logged, &function);
        function.end_line = self.end_line(logged, &function);
        // Without its text, nothing says that two pieces of evaluated code are the same.
        if is_placed { self.functions.intern(function) } else { Id::push(&mut self.functions.rows, function) }
    }

    /// Node 10 logs a line break and the text `\n` alike. The script's length gives that away.
    fn check_text(&mut self, logged: &LoggedFunction, function: &Function) -> Option<()> {
        let (script, extent) = (function.logged_script?, logged.extent.as_ref()?);
        let text = self.scripts.text(script).filter(|_| self.dialect.leaves_backslashes())?;
        let is_garbled =
            extent.end > text.utf16_length() + 1 || text.position(extent.start) != function.logged_position();
        if is_garbled && self.garbled.insert(script) {
            self.notes.count(NoteKind::AmbiguousSource, None);
        }
        Some(())
    }

    fn end_line(&mut self, logged: &LoggedFunction, function: &Function) -> Option<u32> {
        let end = self.position(logged, function, logged.extent.as_ref()?.end.checked_sub(1)?)?;
        let place = self.scripts.place(function.logged_script?, Some(end));
        Some(place.position.filter(|_| place.script == function.place.map_or(place.script, |start| start.script))?.line)
    }

    fn number_attempts(&mut self) {
        let mut attempts = vec![0; self.functions.rows.len()];
        for (code, detail) in self.code.rows.iter_mut().zip(&self.code.details) {
            code.function = self.merged[detail.function];
            if code.tier.is_optimized() && self.functions.rows[code.function].category == Category::Js {
                attempts[code.function] += 1;
                code.attempt = Some(attempts[code.function]);
            }
        }
    }

    pub fn inlinings(&self) -> Vec<(CodeId, FunctionId)> {
        let mut pairs = Vec::new();
        for (index, detail) in self.code.details.iter().enumerate() {
            pairs.extend(detail.inlined.iter().flatten().map(|function| (CodeId::at(index), self.merged[*function])));
        }
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    pub fn category(&self, code: CodeId) -> Category {
        self.functions.rows[self.code.rows[code].function].category
    }

    /// The inlined stack at an offset into code, innermost first.
    pub fn frames_at(&mut self, code: CodeId, offset: u64, is_return_address: bool) -> Vec<SourceFrame> {
        // A return address is just past its call, and may belong to the next statement.
        let step_back = is_return_address && self.code.rows[code].form != Form::Bytecode;
        let offset = offset.saturating_sub(step_back.into()) as u32;
        self.frames(code, |table| table.at_code_offset(offset)).unwrap_or_else(|| {
            self.notes.count(NoteKind::BadInlining, None);
            vec![(Some(self.code.details[code].function), None)]
        })
    }

    pub fn frames(
        &mut self,
        code: CodeId,
        chain: impl FnOnce(&PositionTable) -> Option<Vec<(Inlining, Option<u32>)>>,
    ) -> Option<Vec<SourceFrame>> {
        let table = self.tables.entry(code).or_insert_with(|| self.code.position_table(code));
        let detail = &self.code.details[code];
        let function = |inlining| match inlining {
            Inlining::Inlined(Some(index)) => *detail.inlined.get(index as usize)?,
            // V8 gives no index when a function is inlined into itself.
            Inlining::Inlined(None) | Inlining::Outer => Some(detail.function),
        };
        Some(chain(table)?.into_iter().map(|(inlining, offset)| (function(inlining), offset)).collect())
    }

    /// Where an offset into a function's script is.
    pub fn place(&mut self, id: LoggedFunctionId, offset: u32) -> Option<Place> {
        let function = &self.functions.rows[self.merged[id]];
        let position = self.position(&self.code.functions[id], function, offset)?;
        Some(self.scripts.place(function.logged_script?, Some(position)))
    }

    fn position(&self, logged: &LoggedFunction, function: &Function, offset: u32) -> Option<Position> {
        let text = self.scripts.text(function.logged_script.filter(|script| !self.garbled.contains(script))?)?;
        let extent = logged.extent.as_ref().filter(|extent| (extent.start..=extent.end).contains(&offset))?;
        let mut position = text.position(offset)?;
        // A script inside a page or a template does not start at line 1.
        if let Some(start) = function.logged_position().filter(|start| start.line > 1) {
            position.line = position.line.checked_add(start.line)?.checked_sub(text.position(extent.start)?.line)?;
        }
        Some(position)
    }
}

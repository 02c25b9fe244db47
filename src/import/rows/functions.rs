//! A run's functions and sampled lines, each stored once.

use foldhash::HashMap;

use super::{Place, Scripts};
use crate::model::{ANONYMOUS, Category, FunctionId, Id, LineId, Position, ScriptId};

const FINGERPRINT_BYTES: usize = 48;

pub(in crate::import) struct Function {
    pub name: String,
    pub category: Category,
    pub place: Option<Place>,
    pub end_line: Option<u32>,
    pub fingerprint: Option<u32>,
    pub bailout_reason: Option<String>,
    pub library: Option<String>,
    pub symbol: Option<String>,
    /// The name and script that V8 knows it by; `name` and `place` may come from a source map.
    pub logged_name: String,
    pub logged_script: Option<ScriptId>,
}

impl Function {
    pub fn new(category: Category, name: &str) -> Self {
        let name = if name.is_empty() { ANONYMOUS } else { name };
        Self {
            name: name.into(),
            category,
            place: None,
            end_line: None,
            fingerprint: None,
            bailout_reason: None,
            library: None,
            symbol: None,
            logged_name: name.into(),
            logged_script: None,
        }
    }

    /// A JavaScript function, under its original name and place if the script has a map.
    pub fn in_script(name: &str, script: ScriptId, position: Option<Position>, scripts: &mut Scripts) -> Self {
        let is_top_level = name.is_empty() && position == Some(Position::new(1, 1));
        let place = if is_top_level { scripts.top_level(script) } else { scripts.place(script, position) };
        let original = || scripts.map(script)?.original_name(name, place.generated?, scripts.text(script)?);
        let mut function = Self { place: Some(place), logged_script: Some(script), ..Self::new(Category::Js, name) };
        if let Some(original) = original() {
            function.name = original;
        }
        function.fingerprint = scripts
            .text(place.script)
            .zip(place.position)
            .and_then(|(text, start)| text.split_at(start))
            .map(fingerprint);
        function
    }

    pub fn logged_position(&self) -> Option<Position> {
        self.place.and_then(|place| place.generated.or(place.position))
    }
}

/// Hashes a function's first line up to its start and a little of what follows, white space aside.
fn fingerprint((before, after): (&str, &str)) -> u32 {
    let is_text = |byte: &u8| !byte.is_ascii_whitespace();
    let lead = before.bytes().rev().take_while(|byte| *byte != b'\n').filter(is_text).take(FINGERPRINT_BYTES / 2);
    let text: Vec<u8> = lead.chain(after.bytes().filter(is_text).take(FINGERPRINT_BYTES)).collect();
    xxhash_rust::xxh3::xxh3_64(&text) as u32
}

type Identity = (Category, String, Option<ScriptId>, Option<Position>, Option<String>);

#[derive(Default)]
pub(in crate::import) struct Functions {
    pub rows: Vec<Function>,
    ids: HashMap<Identity, FunctionId>,
}

impl Functions {
    pub fn intern(&mut self, function: Function) -> FunctionId {
        let (name, library) = (function.logged_name.clone(), function.library.clone());
        let identity = (function.category, name, function.logged_script, function.logged_position(), library);
        *self.ids.entry(identity).or_insert_with(|| Id::push(&mut self.rows, function))
    }

    pub fn named(&mut self, category: Category, name: &str) -> FunctionId {
        self.intern(Function::new(category, name))
    }

    pub fn categories(&self) -> Vec<Category> {
        self.rows.iter().map(|function| function.category).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::import) struct Line {
    pub function: FunctionId,
    pub script: ScriptId,
    pub line: u32,
    pub generated_line: Option<u32>,
}

#[derive(Default)]
pub(in crate::import) struct Lines {
    pub rows: Vec<Line>,
    ids: HashMap<Line, LineId>,
}

impl Lines {
    pub fn intern(&mut self, function: FunctionId, place: Place) -> Option<LineId> {
        let generated_line = place.generated.map(|position| position.line);
        let line = Line { function, script: place.script, line: place.position?.line, generated_line };
        Some(*self.ids.entry(line).or_insert_with(|| Id::push(&mut self.rows, line)))
    }
}

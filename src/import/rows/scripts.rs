//! A run's scripts, and the way from generated positions to original ones.

use std::sync::Arc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::package::package_of;
use crate::import::ImportOptions;
use crate::import::notes::Notes;
use crate::local_file;
use crate::model::{Id, NoteKind, Position, ScriptId};
use crate::source_map::ScriptMap;
use crate::source_text::SourceText;

pub(in crate::import) struct Source {
    pub text: SourceText,
    pub digest: u128,
}

impl Source {
    pub fn new(text: String) -> Arc<Self> {
        Arc::new(Self { digest: xxh3_128(text.as_bytes()), text: SourceText::new(text) })
    }
}

pub(in crate::import) struct Script {
    pub url: String,
    pub path: String,
    pub package: String,
    pub source: Option<Arc<Source>>,
}

impl Script {
    pub fn url_without_text(&self) -> &str {
        if self.url.starts_with("data:") { &self.path } else { &self.url }
    }
}

/// A `data:` URL is the whole script, so a hash stands in for it.
fn without_text(url: &str) -> Option<String> {
    url.starts_with("data:").then(|| format!("data:{:08x}", xxh3_128(url.as_bytes()) as u32))
}

/// Where to show something.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::import) struct Place {
    pub script: ScriptId,
    pub position: Option<Position>,
    /// What V8 logged, where a source map led from there to here.
    pub generated: Option<Position>,
}

#[derive(Default)]
pub(in crate::import) struct Scripts {
    pub rows: Vec<Script>,
    use_maps: bool,
    is_trusted: bool,
    has_bare_core_modules: bool,
    /// One URL can stand for several texts: all code from `eval`, or a file that was reloaded.
    by_content: HashMap<(String, Option<u128>), ScriptId>,
    by_url: HashMap<String, ScriptId>,
    maps: HashMap<ScriptId, ScriptMap>,
    originals: HashMap<(ScriptId, u32), ScriptId>,
}

impl Scripts {
    pub fn new(options: &ImportOptions, has_bare_core_modules: bool) -> Self {
        Self {
            use_maps: !options.no_source_maps,
            is_trusted: options.trusted,
            has_bare_core_modules,
            ..Self::default()
        }
    }

    /// Returns the script's id, and whether it is new.
    fn intern(&mut self, url: String, source: Option<Arc<Source>>) -> (ScriptId, bool) {
        let digest = source.as_ref().map(|source| source.digest);
        let next = ScriptId::at(self.rows.len());
        let id = *self.by_content.entry((url.clone(), digest)).or_insert(next);
        if id == next {
            let path = without_text(&url).unwrap_or_else(|| local_file::path_of_url(&url).into_owned());
            let package = package_of(&path, self.has_bare_core_modules);
            self.rows.push(Script { url, path, package, source });
        }
        (id, id == next)
    }

    /// Adds a script that ran, and loads its source map.
    pub fn add(&mut self, url: String, source: Option<Arc<Source>>, notes: &mut Notes) -> ScriptId {
        let (id, is_new) = self.intern(url, source);
        let script = &self.rows[id];
        self.by_url.entry(script.url.clone()).or_insert(id);
        if is_new && self.use_maps {
            match ScriptMap::load(&script.path, self.text(id), self.is_trusted) {
                Ok(map) => self.maps.extend(map.map(|map| (id, map))),
                Err(cause) => notes.detail(NoteKind::SourceMap, format!("{}: {cause}", script.path)),
            }
        }
        id
    }

    /// The first script of this name; a new one, without text, if there is none.
    pub fn named(&mut self, url: &str, notes: &mut Notes) -> ScriptId {
        self.by_url.get(url).copied().unwrap_or_else(|| self.add(url.into(), None, notes))
    }

    pub fn text(&self, id: ScriptId) -> Option<&SourceText> {
        self.rows[id].source.as_ref().map(|source| &source.text)
    }

    pub fn map(&self, id: ScriptId) -> Option<&ScriptMap> {
        self.maps.get(&id)
    }

    pub fn place(&mut self, script: ScriptId, position: Option<Position>) -> Place {
        let original = self.map(script).zip(position).and_then(|(map, position)| map.original(position));
        match original {
            Some((index, original)) => {
                Place { script: self.original(script, index), position: Some(original), generated: position }
            }
            None => Place { script, position, generated: None },
        }
    }

    /// The place of a script's top-level code. That of a bundle belongs to none of its files.
    pub fn top_level(&mut self, script: ScriptId) -> Place {
        let position = Some(Position::new(1, 1));
        match self.map(script).and_then(ScriptMap::only_source) {
            Some(index) => Place { script: self.original(script, index), position, generated: position },
            None => Place { script, position, generated: None },
        }
    }

    fn original(&mut self, script: ScriptId, index: u32) -> ScriptId {
        if let Some(id) = self.originals.get(&(script, index)) {
            return *id;
        }
        let Some(map) = self.map(script) else { return script };
        let (id, _) = self.intern(map.source_url(index), map.source_text(index).map(Source::new));
        self.originals.insert((script, index), id);
        id
    }
}

//! Maps positions in generated JavaScript back to the files that people wrote.

mod locate;
mod originals;

use sourcemap::{DecodedMap, SourceMap, Token};

use crate::model::Position;
use crate::source_text::SourceText;
use originals::Originals;

const STALENESS_SAMPLES: usize = 500;
/// How far before its parameter list a function's name may stand, as in `f = async function (`.
const NAME_REACH: usize = 32;
/// How far before its constructor a class's name is looked for.
const CLASS_REACH: usize = 4096;

pub(crate) struct ScriptMap {
    map: SourceMap,
    path: String,
    /// `None` where a stranger may have chosen their paths.
    originals: Option<Originals>,
}

impl ScriptMap {
    /// Loads the map that a script names, if any. The error says why that map is of no use.
    pub fn load(script_path: &str, logged: Option<&SourceText>, is_trusted: bool) -> Result<Option<Self>, String> {
        let on_disk = || locate::read_script(script_path);
        let unlogged = if logged.is_none() { on_disk().map(SourceText::new) } else { None };
        let Some(source) = logged.or(unlogged.as_ref()) else { return Ok(None) };
        let Some(url) = locate::map_url(&source.text) else { return Ok(None) };
        let file = locate::read(script_path, url)?;

        // Node drops a BOM or a `#!` line, and old versions wrap the rest.
        let was_rebuilt = |text: String| {
            let text = text.trim_start_matches('\u{feff}');
            let body = if text.starts_with("#!") { text.split_once('\n').map_or("", |parts| parts.1) } else { text };
            !source.text.ends_with(body) && !source.text.trim_end_matches("\n});").ends_with(body)
        };
        if !file.is_inline && logged.is_some() && on_disk().is_some_and(was_rebuilt) {
            return Err(format!("{} is stale: the script was rebuilt after the recording", file.path));
        }
        let json = file.json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file.json);
        let map = sourcemap::decode_slice(json).and_then(|decoded| match decoded {
            DecodedMap::Regular(map) => Ok(map),
            DecodedMap::Index(index) => index.flatten(),
            DecodedMap::Hermes(map) => Ok((*map).clone()),
        });
        let map = map.map_err(|cause| format!("its map is broken ({cause})"))?;
        if !lines_up_with(&map, source) {
            return Err("its map is stale: the mappings do not line up with the script".into());
        }
        let originals = is_trusted.then(|| Originals::of_map_at(&file.path));
        Ok(Some(Self { map, path: file.path, originals }))
    }

    fn token(&self, generated: Position) -> Option<Token<'_>> {
        let line = generated.line.checked_sub(1)?;
        let token = self.map.lookup_token(line, generated.col?.checked_sub(1)?)?;
        (token.get_dst_line() == line && token.get_source().is_some()).then_some(token)
    }

    /// The index of the original file, and the position in it.
    pub fn original(&self, generated: Position) -> Option<(u32, Position)> {
        let token = self.token(generated)?;
        let (line, col) = token.get_src();
        Some((token.get_src_id(), Position::new(line.checked_add(1)?, col.checked_add(1)?)))
    }

    /// The index of the original file, if there is just one.
    pub fn only_source(&self) -> Option<u32> {
        (self.map.get_source_count() == 1).then_some(0)
    }

    pub fn source_url(&self, index: u32) -> String {
        locate::join(&self.path, self.map.get_source(index).unwrap_or_default())
    }

    pub fn source_text(&self, index: u32) -> Option<String> {
        let on_disk = || self.originals.as_ref()?.read(&self.map, index, &self.source_url(index));
        self.map.get_source_contents(index).map(String::from).or_else(on_disk)
    }

    /// The original of a function's name. V8 points at the parameter list, so this looks back for
    /// the generated name and asks the map about that very word.
    pub fn original_name(&self, name: &str, start: Position, source: &SourceText) -> Option<String> {
        let (before, _) = source.split_at(start)?;
        let is_constructor = before.trim_end().ends_with("constructor");
        let from = before.ceil_char_boundary(
            before.len().saturating_sub(name.len() + if is_constructor { CLASS_REACH } else { NAME_REACH }),
        );
        let is_method = name.contains('.') && !before[from..].contains(name);
        let (owner, word) = name.rsplit_once('.').map_or(("", name), |(owner, word)| (owner, word));
        let original = before[from..].rmatch_indices(word).filter(|_| !word.is_empty()).find_map(|(at, _)| {
            let (head, tail) = (&before[..from + at], &before[from + at + word.len()..]);
            let is_whole_word = !head.ends_with(is_identifier) && !tail.starts_with(is_identifier);
            let is_class = head.ends_with("class ") || tail.trim_start_matches([' ', '=']).starts_with("class");
            let position =
                source.position_of_byte(from + at).filter(|_| is_whole_word && (is_class || !is_constructor))?;
            let token = self.token(position).filter(|token| Some(token.get_dst_col() + 1) == position.col)?;
            Some(token.get_name())
        })??;
        Some(if owner.is_empty() || is_method { original.into() } else { format!("{owner}.{original}") })
    }
}

fn is_identifier(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// A map of other text has mappings past the ends of lines and in the middle of words.
fn is_token_start(source: &SourceText, (line, col): (u32, u32)) -> bool {
    let halves = source.split_at(Position::new(line.saturating_add(1), col.saturating_add(1)));
    halves.is_some_and(|(before, after)| !(before.ends_with(is_identifier) && after.starts_with(is_identifier)))
}

fn lines_up_with(map: &SourceMap, source: &SourceText) -> bool {
    let count = map.get_token_count() as usize;
    let sample = (0..count).step_by(count / STALENESS_SAMPLES + 1).filter_map(|index| map.get_token(index));
    sample.clone().filter(|token| !is_token_start(source, token.get_dst())).count() * 10 <= sample.count()
}

//! Fields that mix names, scripts and positions.

use bstr::ByteSlice;

use super::fields::number;
use super::{Dialect, Text};
use crate::model::Position;

/// The parts of `<name> <script>:<line>:<column>`, still escaped.
pub(crate) struct FunctionName<'a> {
    name: &'a [u8],
    pub script: &'a [u8],
    pub position: Option<Position>,
}

impl<'a> FunctionName<'a> {
    /// Names and scripts can both hold spaces, so a known script decides where there is one.
    pub fn split(field: &'a [u8], is_known_script: impl Fn(&[u8]) -> bool) -> Self {
        let (text, position) = strip_position(field);
        if position.is_none() {
            // Old logs name top-level code by its script alone.
            let is_script = is_known_script(text) || text.ends_with(b".js");
            let (name, script) = if is_script { (&text[..0], text) } else { (text, &text[..0]) };
            return Self { name, script, position };
        }
        let spaces = || memchr::memchr_iter(b' ', text);
        let after = |space: &usize| &text[space + 1..];
        let split = spaces()
            .find(|space| is_known_script(after(space)))
            // Code from `eval` has no script, whatever its name looks like.
            .or_else(|| text.ends_with(b" ").then(|| text.len() - 1))
            .or_else(|| text.starts_with(b" ").then_some(0))
            .or_else(|| spaces().rfind(|space| starts_like_script(after(space))))
            .or_else(|| spaces().next_back());
        match split {
            Some(space) => Self { name: &text[..space], script: after(&space), position },
            None => Self { name: b"", script: text, position },
        }
    }

    /// The script of an anonymous function, which needs no guessing.
    pub fn script_if_anonymous(field: &[u8]) -> Option<&[u8]> {
        strip_position(field.strip_prefix(b" ")?).0.into()
    }

    pub fn name(&self, dialect: Dialect) -> String {
        Self::decode(self.name, dialect)
    }

    pub fn decode(name: &[u8], dialect: Dialect) -> String {
        if dialect.escapes_function_names() {
            Text::Content.decode(name, dialect)
        } else {
            String::from_utf8_lossy(name).into_owned()
        }
    }
}

fn starts_like_script(text: &[u8]) -> bool {
    let scheme = text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let is_url_or_drive = scheme > 0 && matches!(text[scheme..], [b':', b'/' | b'\\', ..]);
    let prefixes: [&[u8]; 8] = [b"/", b"./", b"../", b"\\\\", b"node:", b"ext:", b"npm:", b"native "];
    is_url_or_drive || prefixes.iter().any(|prefix| text.starts_with(prefix))
}

fn strip_position(field: &[u8]) -> (&[u8], Option<Position>) {
    fn strip_number(text: &[u8]) -> Option<(&[u8], u32)> {
        let (rest, digits) = text.rsplit_once_str(":")?;
        Some((rest, number(digits)?.clamp(0, u32::MAX.into()) as u32))
    }
    let Some((rest, last)) = strip_number(field) else {
        return (field, None);
    };
    match strip_number(rest) {
        Some((text, line)) => (text, Some(Position::new(line, last))),
        None => (rest, Some(Position { line: last, col: None })),
    }
}

/// Splits `<a.js:1:2> inlined at <b.js:3:4>` into scripts and positions, innermost first.
pub(crate) fn deopt_locations(text: &str) -> Vec<(&str, Option<Position>)> {
    let Some(inside) = text.strip_prefix('<').and_then(|text| text.strip_suffix('>')) else {
        return Vec::new();
    };
    let location = |part: &str| {
        let (script, position) = strip_position(part.as_bytes());
        let position = position.filter(|position| position.col.is_some());
        (if position.is_some() { script.len() } else { 0 }, position)
    };
    inside
        .split("> inlined at <")
        .map(|part| (part, location(part)))
        .map(|(part, (end, at))| (&part[..end], at))
        .collect()
}

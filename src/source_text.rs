//! A script's text, addressed as V8 and source maps do: in UTF-16 units.

use crate::model::Position;

pub(crate) struct SourceText {
    pub text: String,
    index: Index,
}

struct Index {
    /// The UTF-16 offset at which each line starts.
    line_starts: Vec<u32>,
    /// The UTF-16 and byte offsets just after each character that is not ASCII.
    after_wide: Vec<(u32, u32)>,
    length: u32,
}

impl Index {
    fn new(text: &str) -> Self {
        let mut index = Self { line_starts: vec![0], after_wide: Vec::new(), length: 0 };
        let bytes = text.as_bytes();
        let (mut start, mut surplus_bytes) = (0, 0);
        while start < bytes.len() {
            let end = start + bstr::ByteSlice::find_non_ascii_byte(&bytes[start..]).unwrap_or(bytes.len() - start);
            let line_ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[start..end]).map(|at| start + at);
            let line_ends = line_ends.filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            index.line_starts.extend(line_ends.map(|at| (at + 1 - surplus_bytes) as u32));
            let Some(wide) = text[end..].chars().next() else { break };
            start = end + wide.len_utf8();
            surplus_bytes += wide.len_utf8() - wide.len_utf16();
            index.after_wide.push(((start - surplus_bytes) as u32, start as u32));
            if matches!(wide, '\u{2028}' | '\u{2029}') {
                index.line_starts.push((start - surplus_bytes) as u32);
            }
        }
        index.length = (bytes.len() - surplus_bytes) as u32;
        index
    }
}

impl SourceText {
    pub fn new(text: String) -> Self {
        Self { index: Index::new(&text), text }
    }

    pub fn utf16_length(&self) -> u32 {
        self.index.length
    }

    pub fn position(&self, offset: u32) -> Option<Position> {
        let index = &self.index;
        let line = index.line_starts.partition_point(|start| *start <= offset);
        (offset <= index.length).then(|| Position::new(line as u32, offset - index.line_starts[line - 1] + 1))
    }

    /// A line, without its end.
    pub fn line(&self, line: u32) -> Option<&str> {
        self.split_at(Position::new(line, 1))?.1.split(['\n', '\r', '\u{2028}', '\u{2029}']).next()
    }

    /// The text before and after a position, if its line is long enough.
    pub fn split_at(&self, position: Position) -> Option<(&str, &str)> {
        let index = &self.index;
        let line = (position.line as usize).checked_sub(1)?;
        let offset = index.line_starts.get(line)?.checked_add(position.col?.checked_sub(1)?)?;
        if index.line_starts.get(line + 1).is_some_and(|next| offset >= *next) {
            return None;
        }
        let wide = index.after_wide.partition_point(|(units, _)| *units <= offset);
        let (units, bytes) = wide.checked_sub(1).map_or((0, 0), |last| index.after_wide[last]);
        self.text.split_at_checked(bytes as usize + (offset - units) as usize)
    }

    /// The position of a byte of the text.
    pub fn position_of_byte(&self, byte: usize) -> Option<Position> {
        let after_wide = &self.index.after_wide;
        let wide = after_wide.partition_point(|(_, bytes)| *bytes as usize <= byte);
        let (units, bytes) = wide.checked_sub(1).map_or((0, 0), |last| after_wide[last]);
        self.position(units + (byte as u32 - bytes))
    }
}

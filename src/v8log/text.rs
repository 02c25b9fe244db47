//! The escaping dialects of text fields.

use std::ops::Range;

use bstr::ByteSlice;

use super::Dialect;
use super::fields::hex;

/// What a text field holds, which decides how it was escaped.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Text {
    /// Source code, a pattern or a key: `\xHH` is one UTF-16 unit.
    Content,
    /// A script's name. Unlike content, it is far likelier to hold `\n` as in `\node_modules`.
    Path,
    /// Text that V8 had as a C string: `\xHH` is a byte of UTF-8.
    Bytes,
}

enum Decoded {
    Byte(u8),
    Character(char),
}

impl Text {
    pub fn decode(self, field: &[u8], dialect: Dialect) -> String {
        self.decode_within(field.to_vec(), 0..field.len(), dialect)
    }

    /// Decodes a part of a buffer in place, which spares a large script its copy.
    pub fn decode_within(self, mut buffer: Vec<u8>, field: Range<usize>, dialect: Dialect) -> String {
        buffer.truncate(field.end);
        let mut bytes = match (dialect.always_quotes(), self) {
            (true, Self::Content) => self.unescape(buffer[field].replace("\"\"", "\""), 0, dialect),
            (true, _) => buffer.split_off(field.start),
            (false, _) => self.unescape(buffer, field.start, dialect),
        };
        bytes.shrink_to_fit();
        String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into_owned())
    }

    /// Moves what follows `read` to the front. No escape is shorter than what it stands for.
    fn unescape(self, mut bytes: Vec<u8>, mut read: usize, dialect: Dialect) -> Vec<u8> {
        let ambiguous = dialect.leaves_backslashes();
        let mut written = 0;
        loop {
            let plain = memchr::memchr(b'\\', &bytes[read..]).unwrap_or(bytes.len() - read);
            bytes.copy_within(read..read + plain, written);
            read += plain + 1;
            written += plain;
            let Some(escape) = bytes.get(read..) else { break };
            let (decoded, length) = match escape {
                [b'x', b'2', b'C', ..] => (Decoded::Byte(b','), 3),
                [b'n', ..] if !ambiguous || self == Self::Content => (Decoded::Byte(b'\n'), 1),
                [b'\\', ..] if !ambiguous => (Decoded::Byte(b'\\'), 1),
                [b',', ..] if dialect.always_quotes() => (Decoded::Byte(b','), 1),
                _ => self.unescape_unit(escape, ambiguous).unwrap_or((Decoded::Byte(b'\\'), 0)),
            };
            read += length;
            written += match decoded {
                Decoded::Byte(byte) => {
                    bytes[written] = byte;
                    1
                }
                Decoded::Character(character) => character.encode_utf8(&mut bytes[written..]).len(),
            };
        }
        bytes.truncate(written);
        bytes
    }

    /// Decodes the `xHH` or `uHHHH` after a backslash, and returns how many bytes that took.
    fn unescape_unit(self, escape: &[u8], ambiguous: bool) -> Option<(Decoded, usize)> {
        let unit = |prefix: &[u8], digits: usize, text: &[u8]| {
            Some((hex(text.strip_prefix(prefix)?.get(..digits)?)? as u16, prefix.len() + digits))
        };
        let found = if ambiguous {
            // Only what Node 10 would have escaped counts, so `C:\x64` stays a path.
            unit(b"xffffff", 2, escape)
                .or_else(|| unit(b"x", 2, escape).filter(|(value, _)| *value < 0x20 || *value == 0x7f))
                .or_else(|| unit(b"u", 4, escape).filter(|(value, _)| *value > 0xff))
        } else {
            unit(b"x", 2, escape).or_else(|| unit(b"u", 4, escape))
        };
        let (first, length) = found?;
        if self == Self::Bytes && first <= 0xff {
            return Some((Decoded::Byte(first as u8), length));
        }
        let second = unit(b"\\u", 4, &escape[length..]).map(|(value, _)| value);
        let decoded = char::decode_utf16([first].into_iter().chain(second)).next();
        let character = decoded.and_then(Result::ok).unwrap_or(char::REPLACEMENT_CHARACTER);
        let second_length = if character.len_utf16() == 2 { "\\uHHHH".len() } else { 0 };
        Some((Decoded::Character(character), length + second_length))
    }
}

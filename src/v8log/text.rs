//! The escaping dialects of text fields.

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

impl Text {
    pub fn decode(self, field: &[u8], dialect: Dialect) -> String {
        let bytes = match (dialect.always_quotes(), self) {
            (true, Self::Content) => self.unescape(&bstr::ByteSlice::replace(field, "\"\"", "\""), dialect),
            (true, _) => field.to_vec(),
            (false, _) => self.unescape(field, dialect),
        };
        String::from_utf8(bytes).unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into_owned())
    }

    fn unescape(self, mut field: &[u8], dialect: Dialect) -> Vec<u8> {
        let ambiguous = dialect.leaves_backslashes();
        let mut out = Vec::with_capacity(field.len());
        while let Some(at) = memchr::memchr(b'\\', field) {
            out.extend_from_slice(&field[..at]);
            field = &field[at + 1..];
            let (byte, length) = match field {
                [b'x', b'2', b'C', ..] => (b',', 3),
                [b'n', ..] if !ambiguous || self == Self::Content => (b'\n', 1),
                [b'\\', ..] if !ambiguous => (b'\\', 1),
                [b',', ..] if dialect.always_quotes() => (b',', 1),
                _ => {
                    field = &field[self.unescape_unit(field, ambiguous, &mut out)..];
                    continue;
                }
            };
            out.push(byte);
            field = &field[length..];
        }
        out.extend_from_slice(field);
        out
    }

    /// Decodes the `xHH` or `uHHHH` after a backslash, and returns how many bytes that took.
    fn unescape_unit(self, escape: &[u8], ambiguous: bool, out: &mut Vec<u8>) -> usize {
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
        let Some((first, length)) = found else {
            out.push(b'\\');
            return 0;
        };
        if self == Self::Bytes && first <= 0xff {
            out.push(first as u8);
            return length;
        }
        let second = unit(b"\\u", 4, &escape[length..]).map(|(value, _)| value);
        let decoded = char::decode_utf16([first].into_iter().chain(second)).next();
        let character = decoded.and_then(Result::ok).unwrap_or(char::REPLACEMENT_CHARACTER);
        out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        length * character.len_utf16() + character.len_utf16() - 1
    }
}

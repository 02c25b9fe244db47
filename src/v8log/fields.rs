//! Takes comma-separated fields off the left of a line.

/// The part of a line that has not been read yet; `None` once the last field is taken.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(Option<&'a [u8]>);

impl<'a> Fields<'a> {
    pub fn new(line: &'a [u8]) -> Self {
        Self(Some(line))
    }

    pub fn next(&mut self) -> Option<&'a [u8]> {
        let text = self.0?;
        let comma = memchr::memchr(b',', text);
        self.0 = comma.map(|at| &text[at + 1..]);
        Some(&text[..comma.unwrap_or(text.len())])
    }

    /// A field that may be quoted, and then may hold commas.
    pub fn quotable(&mut self, quoted: bool) -> Option<&'a [u8]> {
        let text = self.0?;
        let Some(inside) = text.strip_prefix(b"\"").filter(|_| quoted) else {
            return self.next();
        };
        let end = memchr::memmem::find(inside, b"\",");
        self.0 = end.map(|at| &inside[at + 2..]);
        Some(end.map_or_else(|| unquote(text), |at| &inside[..at]))
    }

    /// Takes a field whose value shows where it ends, which spares a search for the comma.
    #[inline]
    fn take<T>(&mut self, leading: impl FnOnce(&[u8]) -> Option<(T, usize)>) -> Option<T> {
        let text = self.0?;
        match leading(text).map(|(value, length)| (value, &text[length..])) {
            Some((value, [b',', rest @ ..])) => {
                self.0 = Some(rest);
                Some(value)
            }
            Some((value, [])) => {
                self.0 = None;
                Some(value)
            }
            _ => self.next().and(None),
        }
    }

    #[inline]
    pub fn address(&mut self) -> Option<u64> {
        self.take(leading_address)
    }

    #[inline]
    pub fn number<T: TryFrom<i64>>(&mut self) -> Option<T> {
        self.take(leading_number)?.try_into().ok()
    }

    pub fn at_address(self) -> bool {
        self.rest().starts_with(b"0x")
    }

    pub fn rest(self) -> &'a [u8] {
        self.0.unwrap_or_default()
    }
}

pub(super) fn unquote(text: &[u8]) -> &[u8] {
    match text {
        [b'"', inside @ .., b'"'] | [b'"', inside @ ..] => inside,
        _ => text,
    }
}

const NOT_HEX: u8 = 0xff;
const HEX_VALUES: [u8; 256] = {
    let mut values = [NOT_HEX; 256];
    let mut digit = 0;
    while digit < 16 {
        values[b"0123456789abcdef"[digit] as usize] = digit as u8;
        values[b"0123456789ABCDEF"[digit] as usize] = digit as u8;
        digit += 1;
    }
    values
};

/// Reads up to 16 leading hex digits; returns their value and count.
#[inline]
pub(super) fn leading_hex(text: &[u8]) -> (u64, usize) {
    let (mut value, mut length) = (0, 0);
    for &byte in text.iter().take(16) {
        let digit = HEX_VALUES[byte as usize];
        if digit == NOT_HEX {
            break;
        }
        value = value << 4 | u64::from(digit);
        length += 1;
    }
    (value, length)
}

#[inline]
fn leading_address(text: &[u8]) -> Option<(u64, usize)> {
    match text {
        [b'0', b'x', digits @ ..] => {
            Some(leading_hex(digits)).filter(|hex| hex.1 > 0).map(|(value, length)| (value, length + 2))
        }
        _ => ["0", "(nil)"].iter().find(|null| text.starts_with(null.as_bytes())).map(|null| (0, null.len())),
    }
}

#[inline]
fn leading_number(text: &[u8]) -> Option<(i64, usize)> {
    let start = usize::from(text.starts_with(b"-"));
    let (mut value, mut end) = (0, start);
    // 18 digits cannot overflow, and leave room for sums of times.
    for digit in text[start..].iter().take(18).take_while(|byte| byte.is_ascii_digit()) {
        value = value * 10 + i64::from(digit - b'0');
        end += 1;
    }
    (end > start).then_some((if start == 0 { value } else { -value }, end))
}

fn whole<T>(field: &[u8], (value, length): (T, usize)) -> Option<T> {
    (length > 0 && length == field.len()).then_some(value)
}

pub(super) fn hex(digits: &[u8]) -> Option<u64> {
    whole(digits, leading_hex(digits))
}

pub(super) fn address(field: &[u8]) -> Option<u64> {
    whole(field, leading_address(field)?)
}

pub(super) fn number(field: &[u8]) -> Option<i64> {
    whole(field, leading_number(field)?)
}

//! The `tick` record, in today's layout and the four before it.

use super::fields::{Fields, leading_hex};

/// V8 writes at most 255.
const MAX_FRAMES: usize = 4096;

/// All but its frames.
#[derive(Clone, Copy)]
pub(crate) struct Tick {
    pub pc: u64,
    pub time_us: Option<i64>,
    /// The native callback that was running, if any.
    pub callback: Option<u64>,
    /// The word on top of the stack: the caller, when the sampled code had no frame yet.
    pub top_of_stack: Option<u64>,
    pub state: u8,
    /// Samples were lost before this one.
    pub overflow: bool,
    pub has_stack_pointer: bool,
}

impl Tick {
    /// Also returns the text of the frames: innermost first, each with its leading comma.
    pub fn parse(line: &[u8]) -> Option<(Self, &[u8])> {
        let mut fields = Fields::new(line.strip_prefix(b"tick,")?);
        let pc = fields.address()?;
        let has_stack_pointer = fields.at_address();
        let (mut has_time, mut has_flag) = (true, true);
        if has_stack_pointer {
            fields.next();
            if fields.at_address() {
                fields.next(); // The function.
            }
            let mut ahead = fields;
            let mut is_number = || ahead.number::<i64>().is_some();
            (_, has_time, has_flag) = (is_number(), is_number(), is_number());
            has_flag |= has_time;
        }
        let time_us = if has_time { Some(fields.number()?) } else { None };
        let (flag, word) = if has_flag { (fields.number::<u8>()?, fields.address()?) } else { (0, 0) };
        let state = fields.number()?;
        let overflow = matches!(fields.rest().strip_prefix(b"overflow"), Some([] | [b',', ..]));
        if overflow {
            fields.next();
        }
        let word = Some(word).filter(|word| *word != 0);
        let frames = match fields.rest().len() {
            0 => &[],
            length => &line[line.len() - length - 1..],
        };
        let (callback, top_of_stack) = if flag == 0 { (None, word) } else { (word, None) };
        Some((Self { pc, time_us, callback, top_of_stack, state, overflow, has_stack_pointer }, frames))
    }
}

/// Reads the frames of successive ticks. Most of a stack is the previous tick's, so the two
/// lines' tails are compared as bytes and only the differing head is parsed.
#[derive(Default)]
pub(crate) struct FrameReader {
    previous: Vec<u8>,
    /// For each address, how far from the end of the line its field starts.
    distances: Vec<usize>,
    /// The stack of the last tick read, outermost first.
    addresses: Vec<u64>,
    head: Vec<(u64, usize)>,
}

impl FrameReader {
    /// Returns the addresses, outermost first, or `None` if a frame is bad.
    pub fn read(&mut self, pc: u64, text: &[u8]) -> Option<&[u64]> {
        // A GC tick has no frames, and must not cost the next tick its share.
        if text.is_empty() {
            return Some(&[]);
        }
        let same_bytes = common_suffix(text, &self.previous);
        let kept = self.distances.partition_point(|distance| *distance <= same_bytes);
        let head_end = text.len() - kept.checked_sub(1).map_or(0, |last| self.distances[last]);

        self.head.clear();
        let (mut at, mut address, mut relative) = (0, pc, false);
        while at < head_end {
            let distance = text.len() - at;
            let (prefix, sign) = match &text[at..] {
                [b',', b'0', b'x', ..] => (3, 0),
                [b',', b'+', ..] => (2, 1),
                [b',', b'-', ..] => (2, -1),
                _ => return None,
            };
            let (value, digits) = leading_hex(&text[at + prefix..]);
            if digits == 0 || kept + self.head.len() == MAX_FRAMES {
                return None;
            }
            relative |= sign != 0;
            address = if sign == 0 { value } else { address.wrapping_add_signed((value as i64).wrapping_mul(sign)) };
            self.head.push((address, distance));
            at += prefix + digits;
        }

        self.addresses.truncate(kept);
        self.distances.truncate(kept);
        self.addresses.extend(self.head.iter().rev().map(|frame| frame.0));
        self.distances.extend(self.head.iter().rev().map(|frame| frame.1));
        self.previous.clear();
        // The same text means other addresses when frames are relative to the pc.
        if !relative {
            self.previous.extend_from_slice(text);
        }
        Some(&self.addresses)
    }
}

fn common_suffix(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_rchunks::<16>().1.iter().rev().zip(b.as_rchunks::<16>().1.iter().rev());
    let whole = 16 * blocks.take_while(|(a, b)| a == b).count();
    let bytes = a[..a.len() - whole].iter().rev().zip(b[..b.len() - whole].iter().rev());
    whole + bytes.take_while(|(a, b)| a == b).count()
}

//! The tables of a `code-source-info` record: which source a machine-code offset came from.

use super::fields::{Fields, address};

const MAX_INLINING_DEPTH: usize = 256;

pub(crate) struct SourceInfo<'a> {
    pub address: u64,
    pub script: i64,
    /// The function's extent in its script, in UTF-16 units.
    pub start: i64,
    pub end: i64,
    /// The positions and inlinings, left as text: most code is never sampled.
    pub tables: &'a [u8],
    functions: &'a [u8],
}

impl<'a> SourceInfo<'a> {
    pub(super) fn parse(mut fields: Fields<'a>) -> Option<Self> {
        let (address, script) = (fields.address()?, fields.number()?);
        let (start, end) = (fields.number()?, fields.number()?);
        let rest = fields.rest();
        let length = fields.next()?.len() + 1 + fields.next()?.len();
        Some(Self { address, script, start, end, tables: &rest[..length], functions: fields.next()? })
    }

    /// The `sfi` of each inlined function, in the order that inlinings refer to them.
    pub fn inlined_sfis(&self) -> impl Iterator<Item = Option<u64>> {
        self.functions.split(|&byte| byte == b'S').skip(1).map(address)
    }
}

/// A script offset, and the inlining whose function it lies in.
#[derive(Clone, Copy)]
struct Place {
    script_offset: Option<u32>,
    inlining: Option<u32>,
}

/// One level of an inlined stack.
#[derive(Clone, Copy)]
pub(crate) enum Inlining {
    /// The function that owns the code.
    Outer,
    /// An index into the record's inlined functions, if V8 gave one.
    Inlined(Option<u32>),
}

#[derive(Default)]
pub(crate) struct PositionTable {
    /// Code offset and place, in order of offset.
    positions: Vec<(u32, Place)>,
    /// Function index, and the place of the call.
    inlinings: Vec<(Option<u32>, Place)>,
}

impl PositionTable {
    pub fn parse(tables: &[u8]) -> Self {
        let mut table = Self::default();
        let mut in_inlinings = false;
        let mut at = 0;
        while let Some(&letter) = tables.get(at) {
            at += 1;
            let mut value = None;
            while let Some(digit) = tables.get(at).filter(|byte| byte.is_ascii_digit()) {
                value = Some(value.unwrap_or(0u32).saturating_mul(10).saturating_add(u32::from(digit - b'0')));
                at += 1;
            }
            let nowhere = Place { script_offset: None, inlining: None };
            let last = match in_inlinings {
                true => table.inlinings.last_mut().map(|entry| &mut entry.1),
                false => table.positions.last_mut().map(|entry| &mut entry.1),
            };
            match (letter, last) {
                (b'O', Some(place)) => place.script_offset = value,
                (b'I', Some(place)) => place.inlining = value,
                (b'C', _) => table.positions.push((value.unwrap_or(0), nowhere)),
                (b'F', _) => table.inlinings.push((value, nowhere)),
                (b',', _) => in_inlinings = true,
                _ => {}
            }
        }
        table
    }

    /// The inlined stack at a code offset, as `chain` gives it.
    pub fn at_code_offset(&self, offset: u32) -> Option<Vec<(Inlining, Option<u32>)>> {
        let after = self.positions.partition_point(|(start, _)| *start <= offset);
        match after.checked_sub(1).map(|index| self.positions[index].1) {
            Some(place) => self.chain(place.inlining, place.script_offset),
            None => self.chain(None, None),
        }
    }

    /// Each function and its script offset, innermost first, ending with the outer function.
    /// `None` if the table has a cycle or an index out of range.
    pub fn chain(&self, inlining: Option<u32>, script_offset: Option<u32>) -> Option<Vec<(Inlining, Option<u32>)>> {
        let mut place = Place { script_offset, inlining };
        let mut chain = Vec::new();
        while let Some(id) = place.inlining {
            let (function, call) = *self.inlinings.get(id as usize).filter(|_| chain.len() < MAX_INLINING_DEPTH)?;
            chain.push((Inlining::Inlined(function), place.script_offset));
            place = call;
        }
        chain.push((Inlining::Outer, place.script_offset));
        Some(chain)
    }
}

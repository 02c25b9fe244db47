//! Pairs the functions of two profiles as a person would, although files moved and lines shifted.

use std::hash::Hash;

use foldhash::HashMap;
use serde::Deserialize;

use super::scripts::{self, Scripts};
use crate::model::{ANONYMOUS, Category};

const OLD: usize = 0;
const NEW: usize = 1;

/// What a function is recognised by in another profile.
#[derive(Clone, Deserialize)]
pub(super) struct FunctionClues {
    /// In the run that it was read from.
    pub id: i64,
    pub name: String,
    pub category: Category,
    pub script: Option<String>,
    pub package: Option<String>,
    pub line: Option<u32>,
    pub col: Option<u32>,
    /// A hash of the source text at its start.
    pub fingerprint: Option<i64>,
}

impl FunctionClues {
    pub fn is_named(&self) -> bool {
        self.name != ANONYMOUS
    }

    /// It stays at line 1 whatever is added above the other functions, so it anchors nothing.
    fn is_top_level(&self) -> bool {
        !self.is_named() && self.line == Some(1) && self.col == Some(1)
    }
}

/// Whether one file can have different paths in the two profiles.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Paths {
    Same,
    MayDiffer,
}

/// For each function of `new`, the index of the same function in `old`.
pub(super) fn partners(old: &[FunctionClues], new: &[FunctionClues], paths: Paths) -> Vec<Option<usize>> {
    let mut pairing = Pairing { functions: [old, new], partners: [vec![None; old.len()], vec![None; new.len()]] };
    let old_scripts = Scripts::of(old);
    let new_scripts = Scripts::of(new);
    for (old, new) in scripts::pairs(&old_scripts, &new_scripts, paths) {
        pairing.pair_functions([&old_scripts.list[old].members, &new_scripts.list[new].members]);
    }
    let [_, of_new] = pairing.partners;
    of_new
}

/// Both arrays are indexed by `OLD` and `NEW`.
struct Pairing<'a> {
    functions: [&'a [FunctionClues]; 2],
    partners: [Vec<Option<usize>>; 2],
}

/// A function that is paired already.
#[derive(Clone, Copy)]
struct Anchor {
    /// Its index among the old functions, which names it on both sides.
    old_index: usize,
    /// Its line on this side.
    line: Option<u32>,
}

/// A function that is not paired yet, and the nearest anchors in its script.
struct Unpaired<'a> {
    index: usize,
    function: &'a FunctionClues,
    above: Option<Anchor>,
    below: Option<Anchor>,
}

impl Unpaired<'_> {
    /// The anchor, the lines between the two, and the column.
    fn offset_from(&self, anchor: Option<Anchor>) -> Option<(usize, u32, Option<u32>)> {
        let anchor = anchor?;
        Some((anchor.old_index, self.function.line?.abs_diff(anchor.line?), self.function.col))
    }

    fn anchors(&self) -> [Option<usize>; 2] {
        [self.above, self.below].map(|anchor| Some(anchor?.old_index))
    }
}

/// What to do if several functions of a side have the same name and key.
#[derive(Clone, Copy, PartialEq)]
enum Ties {
    Skip,
    /// If both sides have equally many.
    PairInOrder,
}

impl<'a> Pairing<'a> {
    /// Pairs one script's functions, from the surest evidence to the weakest. What is paired anchors its neighbours.
    fn pair_functions(&mut self, members: [&[usize]; 2]) {
        // The script's own code.
        self.pass(members, Ties::PairInOrder, |f| f.function.is_top_level().then_some(()));
        // The same source text.
        self.pass(members, Ties::Skip, |f| f.function.fingerprint);
        // A name that only one function has.
        self.pass(members, Ties::Skip, |f| f.function.is_named().then_some(()));
        // As far below the same anchor.
        self.pass(members, Ties::Skip, |f| f.offset_from(f.above));
        // As far above the same anchor.
        self.pass(members, Ties::Skip, |f| f.offset_from(f.below));
        // Between the same two anchors.
        self.pass(members, Ties::PairInOrder, |f| Some(f.anchors()));
        // Namesakes anywhere in the script.
        self.pass(members, Ties::PairInOrder, |f| f.function.is_named().then_some(()));
    }

    /// Pairs unpaired namesakes whose keys agree. A function without a key sits the pass out.
    fn pass<K: Hash + Eq>(&mut self, members: [&[usize]; 2], ties: Ties, key: impl Fn(&Unpaired<'_>) -> Option<K>) {
        let mut groups = HashMap::<(&str, Category, K), [Vec<usize>; 2]>::default();
        for side in [OLD, NEW] {
            for unpaired in self.unpaired(side, members[side]) {
                let FunctionClues { name, category, .. } = unpaired.function;
                if let Some(key) = key(&unpaired) {
                    groups.entry((name, *category, key)).or_default()[side].push(unpaired.index);
                }
            }
        }
        for [old, new] in groups.into_values() {
            if old.len() == new.len() && (old.len() == 1 || ties == Ties::PairInOrder) {
                for (old, new) in old.into_iter().zip(new) {
                    self.partners[OLD][old] = Some(new);
                    self.partners[NEW][new] = Some(old);
                }
            }
        }
    }

    fn unpaired(&self, side: usize, members: &[usize]) -> Vec<Unpaired<'a>> {
        let mut unpaired = Vec::new();
        let mut above = None;
        let mut first_below_anchor = 0;
        for &index in members {
            let function = &self.functions[side][index];
            match self.partners[side][index] {
                None => unpaired.push(Unpaired { index, function, above, below: None }),
                Some(_) if function.is_top_level() => {}
                Some(partner) => {
                    let anchor = Anchor { old_index: if side == OLD { index } else { partner }, line: function.line };
                    for earlier in &mut unpaired[first_below_anchor..] {
                        earlier.below = Some(anchor);
                    }
                    above = Some(anchor);
                    first_below_anchor = unpaired.len();
                }
            }
        }
        unpaired
    }
}

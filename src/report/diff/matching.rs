//! Pairs the functions of two profiles as a person would, although files moved and lines shifted.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use serde::Deserialize;

use crate::model::Category;

const ANONYMOUS: &str = "(anonymous)";
/// Comparing every leftover script with every other is quadratic, so it is bounded.
const MAX_SCRIPT_PAIRS: usize = 100_000;

#[derive(Clone, Deserialize)]
pub(super) struct Identity {
    pub name: String,
    pub category: Category,
    pub script: Option<String>,
    pub package: Option<String>,
    pub line: Option<u32>,
    pub col: Option<u32>,
    pub fingerprint: Option<i64>,
}

impl Identity {
    /// It stays at line 1 whatever is added above the other functions, so it anchors nothing.
    fn is_top_level(&self) -> bool {
        self.name == ANONYMOUS && self.line == Some(1) && self.col == Some(1)
    }
}

/// For each function of `new`, the index of the same function in `old`.
pub(super) fn partners(old: &[Identity], new: &[Identity], same_paths_only: bool) -> Vec<Option<usize>> {
    let mut pairing = Pairing { sides: [old, new], partners: [vec![None; old.len()], vec![None; new.len()]] };
    let scripts = [by_script(old), by_script(new)];
    for (old_script, new_script) in pair_scripts(&scripts, [old, new], same_paths_only) {
        pairing.pair_functions([&scripts[0][old_script].1, &scripts[1][new_script].1]);
    }
    let [_, partners] = pairing.partners;
    partners
}

/// Paths, each with its functions in the order of the source. Code without a script has "".
type Scripts<'a> = Vec<(&'a str, Vec<usize>)>;

fn by_script(functions: &[Identity]) -> Scripts<'_> {
    let path = |index: &usize| functions[*index].script.as_deref().unwrap_or_default();
    let mut order: Vec<usize> = (0..functions.len()).collect();
    order.sort_by_key(|index| (path(index), functions[*index].line, functions[*index].col));
    order.chunk_by(|a, b| path(a) == path(b)).map(|members| (path(&members[0]), members.to_vec())).collect()
}

/// A path's parts from the file name up, without what changes from one build to the next.
fn stable_parts(path: &str) -> Vec<String> {
    let is_hash = |word: &str| {
        let is_mixed = word.chars().skip(1).filter(char::is_ascii_uppercase).count() >= 2;
        word.len() >= 6
            && (word.contains(|c: char| c.is_ascii_digit()) || is_mixed || word.chars().all(|c| c.is_ascii_hexdigit()))
    };
    let stable = |part: &str| {
        let words = part.trim_end_matches(".js").split(['.', '-', '@']).enumerate();
        let kept = words.filter(|(index, word)| *index == 0 || !(is_hash(word) || word.parse::<u32>().is_ok()));
        kept.map(|word| word.1).collect::<Vec<_>>().join(".")
    };
    path.trim_start_matches("node:").split('?').next().unwrap_or_default().rsplit(['/', '\\']).map(stable).collect()
}

/// The same path first; then the same file name, by the longest common tail; then the same contents.
fn pair_scripts(scripts: &[Scripts<'_>; 2], functions: [&[Identity]; 2], same_paths_only: bool) -> Vec<(usize, usize)> {
    let old_paths: HashMap<&str, usize> = scripts[0].iter().zip(0..).map(|(script, index)| (script.0, index)).collect();
    let same_path = scripts[1].iter().zip(0..).filter_map(|(script, index)| Some((*old_paths.get(script.0)?, index)));
    let mut pairs: Vec<(usize, usize)> = same_path.collect();
    if same_paths_only {
        return pairs;
    }
    let mut taken: [HashSet<usize>; 2] =
        [pairs.iter().map(|pair| pair.0).collect(), pairs.iter().map(|pair| pair.1).collect()];
    let leftovers = [0, 1].map(|side| {
        let left = scripts[side].iter().enumerate().filter(|(index, _)| !taken[side].contains(index));
        let describe = |(index, (path, members)): (usize, &(&str, Vec<usize>))| {
            let names = members.iter().map(|member| &*functions[side][*member].name).filter(|name| *name != ANONYMOUS);
            (index, &functions[side][members[0]].package, stable_parts(path), names.collect::<HashSet<_>>())
        };
        left.map(describe).collect::<Vec<_>>()
    });

    let compare_all = leftovers[0].len() * leftovers[1].len() <= MAX_SCRIPT_PAIRS;
    let mut groups = HashMap::<_, Vec<_>>::default();
    for old in &leftovers[0] {
        groups.entry((old.1, (!compare_all).then(|| &old.2[0]))).or_default().push(old);
    }
    let mut candidates = Vec::new();
    for new in &leftovers[1] {
        for old in groups.get(&(new.1, (!compare_all).then(|| &new.2[0]))).into_iter().flatten() {
            let tail = old.2.iter().zip(&new.2).take_while(|(a, b)| a == b).count();
            let (shared, all) = (old.3.intersection(&new.3).count(), old.3.len() + new.3.len());
            if tail > 0 || (shared >= 2 && 3 * shared >= all) {
                candidates.push((std::cmp::Reverse((tail, 1000 * shared / all.max(1))), old.0, new.0));
            }
        }
    }
    candidates.sort_unstable();
    for (_, old, new) in candidates {
        if !taken[0].contains(&old) && taken[1].insert(new) {
            taken[0].insert(old);
            pairs.push((old, new));
        }
    }
    pairs
}

struct Pairing<'a> {
    sides: [&'a [Identity]; 2],
    partners: [Vec<Option<usize>>; 2],
}

/// The nearest function that is paired already: its index among the old ones, and its line here.
type Anchor = Option<(usize, Option<u32>)>;

impl<'a> Pairing<'a> {
    /// From the surest evidence to the weakest. What is paired anchors its neighbours.
    fn pair_functions(&mut self, members: [&[usize]; 2]) {
        let distance =
            |function: &Identity, anchor: Anchor| Some((anchor?.0, function.line?.abs_diff(anchor?.1?), function.col));
        let id = |anchor: Anchor| anchor.map(|anchor| anchor.0);
        let is_named = |function: &Identity| function.name != ANONYMOUS;
        self.pass(members, true, |f, _, _| f.is_top_level().then_some(()));
        self.pass(members, false, |f, _, _| f.fingerprint);
        self.pass(members, false, |f, _, _| is_named(f).then_some(()));
        self.pass(members, false, |f, before, _| distance(f, before));
        self.pass(members, false, |f, _, after| distance(f, after));
        self.pass(members, true, |_, before, after| Some((id(before), id(after))));
        self.pass(members, true, |f, _, _| is_named(f).then_some(()));
    }

    /// Pairs unpaired namesakes whose keys agree: if the key is unique on both sides or, with
    /// `in_order`, if both sides have equally many.
    fn pass<K: Hash + Eq>(
        &mut self,
        members: [&[usize]; 2],
        in_order: bool,
        key: impl Fn(&Identity, Anchor, Anchor) -> Option<K>,
    ) {
        let mut groups = HashMap::<(&'a str, Category, K), [Vec<usize>; 2]>::default();
        for side in [0, 1] {
            let anchor = |index: usize| {
                let partner = self.partners[side][index].filter(|_| !self.sides[side][index].is_top_level())?;
                Some((if side == 0 { index } else { partner }, self.sides[side][index].line))
            };
            let nearest = |last: &mut Anchor, index: &usize| {
                *last = anchor(*index).or(*last);
                Some(*last)
            };
            let afters: Vec<Anchor> = members[side].iter().rev().scan(None, nearest).collect();
            let anchors = members[side].iter().scan(None, nearest).zip(afters.into_iter().rev());
            for (&index, (before, after)) in
                members[side].iter().zip(anchors).filter(|(index, _)| self.partners[side][**index].is_none())
            {
                let function = &self.sides[side][index];
                if let Some(key) = key(function, before, after) {
                    groups.entry((&function.name, function.category, key)).or_default()[side].push(index);
                }
            }
        }
        for [old, new] in
            groups.into_values().filter(|[old, new]| old.len() == new.len() && (in_order || old.len() == 1))
        {
            for (old, new) in old.into_iter().zip(new) {
                (self.partners[0][old], self.partners[1][new]) = (Some(new), Some(old));
            }
        }
    }
}

//! Pairs the scripts of two profiles, although folders, versions and hashes changed.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::matching::{FunctionClues, Paths};

/// Comparing every leftover script with every other is quadratic, so it is bounded.
const MAX_SCRIPT_PAIRS: usize = 100_000;

pub(super) struct Script<'a> {
    /// Empty for code without a script.
    path: &'a str,
    /// Indexes of its functions, in the order of the source.
    pub members: Vec<usize>,
}

/// The scripts of one profile.
pub(super) struct Scripts<'a> {
    functions: &'a [FunctionClues],
    pub list: Vec<Script<'a>>,
}

/// A script whose path the other profile lacks.
struct Leftover<'a> {
    index: usize,
    package: Option<&'a str>,
    /// The file name first.
    path_parts: Vec<String>,
    function_names: HashSet<&'a str>,
}

/// The greater, the surer; the path counts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    common_path_parts: usize,
    shared_names_per_mille: usize,
}

impl<'a> Scripts<'a> {
    pub fn of(functions: &'a [FunctionClues]) -> Self {
        let path = |index: &usize| functions[*index].script.as_deref().unwrap_or_default();
        let mut order: Vec<usize> = (0..functions.len()).collect();
        order.sort_by_key(|index| (path(index), functions[*index].line, functions[*index].col));
        let script = |members: &[usize]| Script { path: path(&members[0]), members: members.to_vec() };
        Self { functions, list: order.chunk_by(|a, b| path(a) == path(b)).map(script).collect() }
    }

    fn leftovers(&self, paired: HashSet<usize>) -> Vec<Leftover<'a>> {
        let leftover = |(index, script): (usize, &Script<'a>)| {
            let functions = script.members.iter().map(|member| &self.functions[*member]);
            Leftover {
                index,
                package: self.functions[script.members[0]].package.as_deref(),
                path_parts: stable_parts(script.path),
                function_names: functions.filter(|f| f.is_named()).map(|f| &*f.name).collect(),
            }
        };
        self.list.iter().enumerate().filter(|(index, _)| !paired.contains(index)).map(leftover).collect()
    }
}

impl Leftover<'_> {
    /// `None` unless they have the same file name or mostly the same functions.
    fn likeness(&self, other: &Self) -> Option<Likeness> {
        let common_path_parts = self.path_parts.iter().zip(&other.path_parts).take_while(|(a, b)| a == b).count();
        let shared = self.function_names.intersection(&other.function_names).count();
        let all = self.function_names.len() + other.function_names.len();
        let is_alike = common_path_parts > 0 || (shared >= 2 && 3 * shared >= all);
        is_alike.then_some(Likeness { common_path_parts, shared_names_per_mille: 1000 * shared / all.max(1) })
    }
}

/// Indexes of an old and a new script that are the same file.
pub(super) fn pairs(old: &Scripts<'_>, new: &Scripts<'_>, paths: Paths) -> Vec<(usize, usize)> {
    let old_paths: HashMap<&str, usize> = old.list.iter().map(|script| script.path).zip(0..).collect();
    let same_path = |(index, script): (usize, &Script<'_>)| Some((*old_paths.get(script.path)?, index));
    let mut pairs: Vec<_> = new.list.iter().enumerate().filter_map(same_path).collect();
    if paths == Paths::MayDiffer {
        let old_leftovers = old.leftovers(pairs.iter().map(|(old, _)| *old).collect());
        let new_leftovers = new.leftovers(pairs.iter().map(|(_, new)| *new).collect());
        pairs.extend(pair_leftovers(&old_leftovers, &new_leftovers));
    }
    pairs
}

/// Within a package, the most alike first.
fn pair_leftovers<'a>(old: &'a [Leftover<'a>], new: &'a [Leftover<'a>]) -> Vec<(usize, usize)> {
    let needs_same_name = old.len() * new.len() > MAX_SCRIPT_PAIRS;
    let group = |script: &'a Leftover<'a>| (script.package, needs_same_name.then(|| &script.path_parts[0]));
    let mut old_groups = HashMap::<_, Vec<_>>::default();
    for old in old {
        old_groups.entry(group(old)).or_default().push(old);
    }
    let mut candidates = Vec::new();
    for new in new {
        for old in old_groups.get(&group(new)).into_iter().flatten() {
            if let Some(likeness) = old.likeness(new) {
                candidates.push((Reverse(likeness), old.index, new.index));
            }
        }
    }
    candidates.sort_unstable();

    let mut pairs = Vec::new();
    let mut taken_old = HashSet::default();
    let mut taken_new = HashSet::default();
    for (_, old, new) in candidates {
        if !taken_old.contains(&old) && !taken_new.contains(&new) {
            taken_old.insert(old);
            taken_new.insert(new);
            pairs.push((old, new));
        }
    }
    pairs
}

/// A path's parts from the file name up, without what changes from one build to the next.
fn stable_parts(path: &str) -> Vec<String> {
    let without_query = path.trim_start_matches("node:").split('?').next().unwrap_or_default();
    let stable = |part: &str| {
        let mut words = part.trim_end_matches(".js").split(['.', '-', '@']);
        let first = words.next();
        first.into_iter().chain(words.filter(|word| !is_version_or_hash(word))).collect::<Vec<_>>().join(".")
    };
    without_query.rsplit(['/', '\\']).map(stable).collect()
}

fn is_version_or_hash(word: &str) -> bool {
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    let is_mixed_case = word.chars().skip(1).filter(char::is_ascii_uppercase).count() >= 2;
    let is_hex = word.chars().all(|c| c.is_ascii_hexdigit());
    word.parse::<u32>().is_ok() || (word.len() >= 6 && (has_digit || is_mixed_case || is_hex))
}

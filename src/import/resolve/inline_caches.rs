//! Merges the inline caches of all tiers of a function by their place in the source.

use foldhash::HashMap;

use super::Names;
use crate::import::replay::{LoggedCaches, Site};
use crate::import::rows::{IcEvent, IcEvents, InlineCache, Place};
use crate::model::{Category, FunctionId, Id, Position};
use crate::v8log::Text;

const VARIOUS: &str = "(various)";

pub(super) fn resolve(logged: LoggedCaches, sites: &[Site], names: &mut Names) -> (Vec<InlineCache>, IcEvents) {
    let mut caches = Vec::<InlineCache>::new();
    let mut indexes = HashMap::default();
    let mut merged = Vec::new();
    for cache in logged.caches {
        let position =
            u32::try_from(cache.line).ok().zip(cache.col.try_into().ok()).map(|(line, col)| Position::new(line, col));
        let (function, place) = locate(sites[cache.site.index()], position, names);
        let property = cache.key.map_or_else(|| VARIOUS.into(), |key| Text::Content.decode(&key, names.dialect));
        // Destructuring loads several named properties at one position.
        let name = (!cache.kind.contains("Keyed") && !cache.kind.contains("ArrayLiteral")).then(|| property.clone());
        let index = *indexes
            .entry((function, place, position.filter(|_| place.is_none()), cache.kind, name))
            .or_insert(caches.len());
        match caches.get_mut(index) {
            Some(known) if known.property != property => known.property = VARIOUS.into(),
            Some(_) => {}
            None => caches.push(InlineCache { function, place, kind: cache.kind, property }),
        }
        merged.push(index as u32);
    }

    let mut events = IcEvents::default();
    for (event, (first, last)) in logged.events {
        let times = events.entry(IcEvent { cache: merged[event.cache as usize], ..event }).or_insert((first, last));
        *times = (times.0.min(first), times.1.max(last));
    }
    (caches, events)
}

fn locate(site: Site, logged: Option<Position>, names: &mut Names) -> (Option<FunctionId>, Option<Place>) {
    let Some(code) = site.code.filter(|code| names.category(*code) == Category::Js) else {
        return (None, None);
    };
    // In inlined code V8 works the line out in the outer function's script, which may be another.
    if names.code.rows[code].attempt.is_some()
        && let [(Some(function), Some(offset)), _, ..] = names.frames_at(code, site.at, true)[..]
    {
        return (Some(names.merged[function]), names.place(function, offset));
    }
    let function = names.code.rows[code].function;
    let script = names.functions.rows[function].logged_script;
    (Some(function), script.map(|script| names.scripts.place(script, logged)))
}

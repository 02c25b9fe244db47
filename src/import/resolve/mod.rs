//! Turns a replayed log into rows, now that all of its scripts and samples are known.

mod bailouts;
mod builtins_copy;
mod deopts;
mod inline_caches;
mod names;
mod native;
mod skipped_callers;
mod stacks;
mod turbo;

use std::sync::Arc;

use super::ImportOptions;
use super::draft::{Draft, Outlet, Parts};
use super::replay::Replay;
use super::rows::{Profile, Source, Timeline};
use crate::error::Result;
use crate::model::NoteKind;
use crate::parallel;
use crate::samples::Samples;
use crate::symbols::Library;
use names::Names;

/// `sources` has the text of each of the replay's scripts.
pub(super) fn draft(mut replay: Replay, sources: Vec<Arc<Source>>, options: &ImportOptions) -> Draft {
    let ticks = replay.sampled.ticks.len();
    if replay.code.is_empty() && ticks > 0 {
        replay.notes.count(NoteKind::NoCode, None);
    }
    let timeline = Timeline::new(std::mem::take(&mut replay.marks), ticks, replay.info.duration_us, &replay.code.rows);
    let (labels, options) = (timeline.label_ids.clone(), options.clone());
    Draft {
        digests: std::mem::take(&mut replay.digests),
        notes: replay.notes.to_vec(),
        sources: sources.clone(),
        timeline,
        parts: Parts::new(move |outlet| {
            let (profile, samples) = resolve(replay, sources, &options, outlet)?;
            Ok((profile, Samples { labels, ..samples }))
        }),
    }
}

fn resolve(
    replay: Replay,
    sources: Vec<Arc<Source>>,
    options: &ImportOptions,
    outlet: &mut Outlet,
) -> Result<(Profile, Samples)> {
    let Replay { dialect, mut info, notes, mut sampled, .. } = replay;
    info.format = "v8log";
    info.process = process_key(&options.name, &replay.libraries);
    info.deopts_logged =
        options.deopts_logged || !replay.deopts.is_empty() || (dialect.always_logs_deopts() && !replay.code.is_empty());

    if let Some(code_range) = replay.code_range {
        builtins_copy::adopt(&mut sampled.sites, &replay.code.rows, code_range);
    }
    let hits = native::hits(&sampled.sites, replay.libraries, &replay.code);
    let name_logged_code = || {
        let names = Names::new(replay.code, replay.scripts.into_iter().zip(sources), dialect, notes, options);
        (skipped_callers::callees(&sampled, &names), names)
    };
    let read_symbols = || hits.iter().map(|hits| hits.look_up(&options.symbol_folders)).collect::<Vec<_>>();
    let ((callees, mut names), symbols) = parallel::join(name_logged_code, read_symbols);
    let native = native::resolve(&mut sampled.sites, hits.into_iter().zip(symbols), &mut names);
    let (caches, ic_events) = inline_caches::resolve(replay.caches, &sampled.sites, &mut names);
    let deopts = deopts::resolve(replay.deopts, &mut names);
    let bailouts = bailouts::resolve(replay.bailouts, &mut names);
    if let Some(folder) = &options.turbo_folder {
        turbo::link(folder, &mut names)?;
    }
    let (samples, lines) = stacks::build(sampled, &native, callees, &mut names, outlet)?;
    let profile = Profile {
        info,
        inlinings: names.inlinings(),
        scripts: names.scripts.rows,
        functions: names.functions.rows,
        code: names.code.rows,
        lines: lines.rows,
        deopts,
        bailouts,
        caches,
        ic_events,
        notes: names.notes.to_vec(),
    };
    Ok((profile, samples))
}

/// The pid in `isolate-0xADDRESS-PID-v8.log`. Containers hand out the same pid every time, so where
/// the libraries were loaded, which is random, is part of the key.
fn process_key(log_name: &str, libraries: &[Library]) -> Option<String> {
    let ["isolate", _, pid, _, ..] = crate::local_file::base_name(log_name).split('-').collect::<Vec<_>>()[..] else {
        return None;
    };
    // The dynamic loader comes last, and addons loaded later come before it.
    Some(format!("{pid}-{:x}", libraries.last().map_or(0, |library| library.start)))
}

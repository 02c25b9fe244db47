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

use super::ImportOptions;
use super::replay::Replay;
use super::rows::{Draft, Profile, Timeline, TreeWatcher};
use crate::error::Result;
use crate::model::NoteKind;
use crate::symbols::Library;
use names::Names;

pub(super) fn draft(replay: Replay, options: &ImportOptions) -> Result<Draft> {
    let Replay { dialect, mut info, mut notes, mut sampled, .. } = replay;
    if replay.code.is_empty() && !sampled.ticks.is_empty() {
        notes.count(NoteKind::NoCode, None);
    }
    (info.format, info.process) = ("v8log", process_key(&options.name, &replay.libraries));
    info.deopts_logged =
        options.deopts_logged || !replay.deopts.is_empty() || (dialect.always_logs_deopts() && !replay.code.is_empty());
    let timeline = Timeline::new(replay.marks, sampled.ticks.len(), info.duration_us, &replay.code.rows);

    if let Some(code_range) = replay.code_range {
        builtins_copy::adopt(&mut sampled.sites, &replay.code.rows, code_range);
    }
    let mut names = Names::new(replay.code, replay.sources, dialect, notes, options);
    let native = native::resolve(&mut sampled.sites, replay.libraries, &mut names, options);
    let (caches, ic_events) = inline_caches::resolve(replay.caches, &sampled.sites, &mut names);
    let deopts = deopts::resolve(replay.deopts, &mut names);
    let bailouts = bailouts::resolve(replay.bailouts, &mut names);
    if let Some(folder) = &options.turbo_folder {
        turbo::link(folder, &mut names)?;
    }
    options.check_cancelled()?;
    let notes = names.notes.to_vec();
    let finish = move |watcher: TreeWatcher<'_>| {
        let (mut samples, pcs, lines) = stacks::build(sampled, &native, &mut names, watcher);
        (samples.categories, samples.labels) = (names.functions.categories(), timeline.label_ids());
        Profile {
            info,
            inlinings: names.inlinings(),
            scripts: names.scripts.rows,
            functions: names.functions.rows,
            code: names.code.rows,
            lines: lines.rows,
            samples,
            pcs,
            deopts,
            bailouts,
            caches,
            ic_events,
            timeline,
            notes: names.notes.to_vec(),
        }
    };
    Ok(Draft { digests: replay.digests, notes, finish: Box::new(finish) })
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

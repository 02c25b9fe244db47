//! Stores profiles as runs, replacing earlier imports of the same log.

mod tables;

use std::sync::{Arc, mpsc};

use rusqlite::{Connection, Transaction, TransactionBehavior, named_params};

use super::rows::{Draft, Profile};
use super::{ImportOptions, Imported, Outcome};
use crate::error::Result;
use crate::local_file::base_name;
use crate::model::{FrameId, Note, RunId};
use crate::parallel;
use crate::samples::{Frame, Frames, Node, Totals};
use crate::store::{self, FirstId, FirstIds};

/// Nodes handed to the writer at a time, and how many such batches may wait.
const NODES_PER_BATCH: usize = 32 << 10;
const BATCHES_IN_FLIGHT: usize = 4;

/// What is known of a run before its rows.
struct Identity<'a> {
    replaced: Option<RunId>,
    batch_mate: Option<RunId>,
    settings: &'a str,
    records: usize,
    digest: String,
}

pub(super) fn add(connection: &Connection, drafts: Vec<Draft>, options: &ImportOptions) -> Result<Vec<Imported>> {
    // Paths that are not UTF-8 have no JSON form; such options then never count as the same.
    let settings = &serde_json::to_string(options).unwrap_or_default();
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    let mut batch_mate = options.same_batch_as;
    let mut imported = Vec::new();
    for draft in drafts {
        let (replaced, outcome) = earlier_import(&transaction, &draft.digests, settings)?.unzip();
        let outcome = outcome.unwrap_or(Outcome::Added);
        let (run, notes) = match replaced {
            Some(run) if outcome == Outcome::Unchanged => (run, draft.notes),
            _ => {
                let (records, digest) =
                    (draft.digests.len(), draft.digests.last().map(digest_text).unwrap_or_default());
                let written = write_run(
                    &transaction,
                    draft,
                    Identity { replaced, batch_mate, settings, records, digest },
                    options,
                )?;
                batch_mate = Some(written.0);
                written
            }
        };
        imported.push(Imported { run, outcome, notes });
    }
    options.check_cancelled()?;
    transaction.commit()?;
    Ok(imported)
}

fn digest_text(digest: &u64) -> String {
    format!("{digest:016x}")
}

/// The run that holds this log or the start of it, and what is to become of it.
fn earlier_import(connection: &Connection, digests: &[u64], settings: &str) -> Result<Option<(RunId, Outcome)>> {
    let mut query = connection
        .prepare("SELECT id, records, digest, options FROM runs WHERE records BETWEEN 1 AND ? ORDER BY records DESC")?;
    let mut rows = query.query([digests.len() as i64])?;
    while let Some(row) = rows.next()? {
        let records = row.get::<_, i64>(1)? as usize;
        if digest_text(&digests[records - 1]) == row.get::<_, String>(2)? {
            let outcome = match records == digests.len() {
                true if !settings.is_empty() && row.get::<_, String>(3)? == settings => Outcome::Unchanged,
                true => Outcome::Replaced,
                false => Outcome::Grown,
            };
            return Ok(Some((RunId(row.get(0)?), outcome)));
        }
    }
    Ok(None)
}

fn with_frames(nodes: &[Node<FrameId>], frames: &Frames) -> Vec<Node<Frame>> {
    nodes.iter().map(|node| Node { parent: node.parent, frame: frames[node.frame] }).collect()
}

fn write_run(
    connection: &Connection,
    draft: Draft,
    identity: Identity<'_>,
    options: &ImportOptions,
) -> Result<(RunId, Vec<Note>)> {
    if let Some(run) = identity.replaced {
        store::delete_run(connection, run)?;
    }
    let mut ids = FirstIds {
        run: RunId(0),
        function: FirstId::unused(connection, "functions")?,
        code: FirstId::unused(connection, "code_objects")?,
        line: FirstId::unused(connection, "lines")?,
        stack: FirstId::unused(connection, "stacks")?,
    };
    let (send_nodes, batches) = mpsc::sync_channel(BATCHES_IN_FLIGHT);
    let (send_profile, finished) = mpsc::channel();
    // Sending fails only when the writer has failed, and that error is the one to report.
    let build = move || {
        let mut sent = 0;
        let profile = Arc::new((draft.finish)(&mut |nodes, frames| {
            if let Some(batch) = nodes.get(sent..sent + NODES_PER_BATCH) {
                send_nodes.send(with_frames(batch, frames)).ok();
                sent += NODES_PER_BATCH;
            }
        }));
        drop(send_nodes);
        send_profile.send((profile.clone(), sent)).ok();
        Totals::of(&profile.samples)
    };
    let write = || {
        for batch in batches {
            options.check_cancelled()?;
            tables::write_stacks(connection, &batch, ids)?;
        }
        let (profile, sent): (Arc<Profile>, usize) =
            finished.recv().map_err(|_| options.refuse("its call tree could not be built"))?;
        tables::write_stacks(connection, &with_frames(&profile.samples.nodes[sent..], &profile.samples.frames), ids)?;
        ids.run = insert_run(connection, &profile, &identity, ids.stack, options)?;
        tables::write(connection, &profile, ids, options).map(|()| profile.notes.clone())
    };
    let (notes, totals) = parallel::join(write, build).map_err(|cause| options.refuse(cause))?;
    let notes = notes?;
    store::write_totals(connection, ids, &totals.map_err(|cause| options.refuse(cause))?)?;
    if identity.replaced.is_some() {
        store::delete_unused_sources(connection)?;
    }
    Ok((ids.run, notes))
}

fn insert_run(
    connection: &Connection,
    profile: &Profile,
    identity: &Identity<'_>,
    stack: FirstId,
    options: &ImportOptions,
) -> Result<RunId> {
    let Identity { replaced, batch_mate, settings, records, digest } = identity;
    let (info, description) = (&profile.info, profile.info.description.as_ref());
    let name = description.map_or(base_name(options.display_name()), |description| &description.name);
    connection.execute(
        "INSERT INTO runs VALUES (
           :id, :label, :name, :format, :v8_version, :platform, :command, :started_at, :imported_at,
           coalesce((SELECT batch FROM runs WHERE id = :batch_mate), (SELECT max(batch) + 1 FROM runs), 1),
           :recording, :interval_us, :tick_us, :duration_us, :code_logged, :deopts_logged, :records, :digest,
           :options, :first_stack_id, :last_stack_id)",
        named_params! {
            ":id": replaced.map(|run| run.0),
            ":label": options.label.as_deref().unwrap_or(name),
            ":name": name,
            ":format": info.format,
            ":v8_version": info.v8_version,
            ":platform": info.platform,
            ":command": description.map(|description| &description.command),
            ":started_at": description.map(|description| &description.started_at),
            ":imported_at": chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true),
            ":batch_mate": batch_mate.map(|run| run.0),
            ":recording": options.recording.as_ref().or(info.process.as_ref()).unwrap_or(digest),
            ":interval_us": info.interval_us,
            ":tick_us": profile.tick_us(),
            ":duration_us": info.duration_us,
            ":code_logged": !profile.code.is_empty(),
            ":deopts_logged": info.deopts_logged,
            ":records": *records as i64,
            ":digest": digest,
            ":options": settings,
            ":first_stack_id": stack.0,
            ":last_stack_id": stack.0 + profile.samples.nodes.len() as i64 - 1,
        },
    )?;
    Ok(RunId(connection.last_insert_rowid()))
}

//! Stores profiles as runs, replacing earlier imports of the same log.

mod samples;
mod sources;
mod tables;
mod timeline;

use std::ops::RangeInclusive;

use rusqlite::{Connection, Transaction, TransactionBehavior, named_params};

use super::draft::{Draft, Part};
use super::rows::Profile;
use super::{ImportOptions, Imported, Outcome};
use crate::error::Result;
use crate::local_file::base_name;
use crate::model::{Note, RunId};
use crate::store::{self, FirstId, FirstIds};
use samples::SampleWriter;
use sources::Sources;

/// What is known of a run before its rows.
struct Identity<'a> {
    run: RunId,
    batch_mate: Option<RunId>,
    settings: &'a str,
    records: usize,
    digest: String,
}

pub(super) fn add(
    connection: &Connection,
    drafts: Vec<Draft>,
    mut batch_mate: Option<RunId>,
    options: &ImportOptions,
) -> Result<Vec<Imported>> {
    // Paths that are not UTF-8 have no JSON form; such options then never count as the same.
    let settings = &serde_json::to_string(options).unwrap_or_default();
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    let mut imported = Vec::new();
    for mut draft in drafts {
        let digests = std::mem::take(&mut draft.digests);
        let (run, outcome) = match earlier_import(&transaction, &digests, settings)? {
            Some(earlier) => earlier,
            None => (RunId(FirstId::unused(&transaction, "runs")?.0), Outcome::Added),
        };
        if outcome == Outcome::Unchanged {
            imported.push(Imported { run, outcome, notes: draft.notes });
            continue;
        }
        let digest = digests.last().map(digest_text).unwrap_or_default();
        let identity = Identity { run, batch_mate, settings, records: digests.len(), digest };
        drop(digests);

        let replaces = outcome != Outcome::Added;
        if replaces {
            store::delete_run(&transaction, run)?;
        }
        imported.push(Imported { run, outcome, notes: write_run(&transaction, draft, &identity, options)? });
        if replaces {
            store::delete_unused_sources(&transaction)?;
        }
        batch_mate = Some(run);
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

fn write_run(
    connection: &Connection,
    mut draft: Draft,
    identity: &Identity<'_>,
    options: &ImportOptions,
) -> Result<Vec<Note>> {
    draft.parts.start().map_err(|cause| options.refuse(cause))?;
    let ids = FirstIds {
        run: identity.run,
        function: FirstId::unused(connection, "functions")?,
        code: FirstId::unused(connection, "code_objects")?,
        line: FirstId::unused(connection, "lines")?,
        stack: FirstId::unused(connection, "stacks")?,
    };
    // What needs no names goes first, while those are being worked out.
    let mut sources = Sources::new(connection, !options.no_source)?;
    for source in draft.sources {
        sources.add(&source)?;
    }
    timeline::write(connection, ids.run, &draft.timeline)?;

    let (mut samples, mut notes) = (SampleWriter::new(connection, ids)?, Vec::new());
    while let Some(part) = draft.parts.next() {
        options.check_cancelled()?;
        match part? {
            Part::Batch(batch) => samples.write(&batch)?,
            Part::Profile { profile, tick_us } => {
                insert_run(connection, &profile, tick_us, identity, ids.stack.0..=samples.last_stack_id, options)?;
                tables::write(connection, &profile, ids, &mut sources)?;
                notes = profile.notes;
            }
            Part::Totals(totals) => return store::write_totals(connection, ids, &totals).map(|()| notes),
        }
    }
    Err(options.refuse("its rows could not be made"))
}

fn insert_run(
    connection: &Connection,
    profile: &Profile,
    tick_us: Option<i64>,
    identity: &Identity<'_>,
    stack_ids: RangeInclusive<i64>,
    options: &ImportOptions,
) -> Result<()> {
    let Identity { run, batch_mate, settings, records, digest } = identity;
    let (info, description) = (&profile.info, profile.info.description.as_ref());
    let name = description.map_or(base_name(options.display_name()), |description| &description.name);
    connection.execute(
        "INSERT INTO runs VALUES (
           :id, :label, :name, :format, :v8_version, :platform, :command, :started_at, :imported_at,
           coalesce((SELECT batch FROM runs WHERE id = :batch_mate), (SELECT max(batch) + 1 FROM runs), 1),
           :recording, :interval_us, :tick_us, :duration_us, :code_logged, :deopts_logged, :records, :digest,
           :options, :first_stack_id, :last_stack_id)",
        named_params! {
            ":id": run.0,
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
            ":tick_us": tick_us,
            ":duration_us": info.duration_us,
            ":code_logged": !profile.code.is_empty(),
            ":deopts_logged": info.deopts_logged,
            ":records": *records as i64,
            ":digest": digest,
            ":options": settings,
            ":first_stack_id": stack_ids.start(),
            ":last_stack_id": stack_ids.end(),
        },
    )?;
    Ok(())
}

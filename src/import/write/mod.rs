//! Stores profiles as runs, replacing earlier imports of the same log.

mod tables;

use rusqlite::{Connection, Transaction, TransactionBehavior, named_params};

use super::rows::Profile;
use super::{ImportOptions, Imported, Outcome};
use crate::error::Result;
use crate::local_file::base_name;
use crate::model::RunId;
use crate::samples::Totals;
use crate::store::{self, FirstId, FirstIds};

pub(super) fn add(connection: &Connection, profiles: &[Profile], options: &ImportOptions) -> Result<Vec<Imported>> {
    // Paths that are not UTF-8 have no JSON form; such options then never count as the same.
    let settings = serde_json::to_string(options).unwrap_or_default();
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    let mut batch_mate = options.same_batch_as;
    let mut imported = Vec::new();
    for profile in profiles {
        let earlier = earlier_import(&transaction, profile, &settings)?;
        let (run, outcome) = match earlier {
            Some((run, Outcome::Unchanged)) => (run, Outcome::Unchanged),
            _ => {
                let run =
                    write_run(&transaction, profile, earlier.map(|earlier| earlier.0), batch_mate, &settings, options)?;
                batch_mate = Some(run);
                (run, earlier.map_or(Outcome::Added, |earlier| earlier.1))
            }
        };
        imported.push(Imported { run, outcome, notes: profile.notes.clone() });
    }
    options.check_cancelled()?;
    transaction.commit()?;
    Ok(imported)
}

fn digest_text(digest: &u64) -> String {
    format!("{digest:016x}")
}

/// The run that holds this log or the start of it, and what is to become of it.
fn earlier_import(connection: &Connection, profile: &Profile, settings: &str) -> Result<Option<(RunId, Outcome)>> {
    let mut query = connection
        .prepare("SELECT id, records, digest, options FROM runs WHERE records BETWEEN 1 AND ? ORDER BY records DESC")?;
    let mut rows = query.query([profile.digests.len() as i64])?;
    while let Some(row) = rows.next()? {
        let records = row.get::<_, i64>(1)? as usize;
        if digest_text(&profile.digests[records - 1]) == row.get::<_, String>(2)? {
            let outcome = match records == profile.digests.len() {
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
    profile: &Profile,
    replaced: Option<RunId>,
    batch_mate: Option<RunId>,
    settings: &str,
    options: &ImportOptions,
) -> Result<RunId> {
    if let Some(run) = replaced {
        store::delete_run(connection, run)?;
    }
    let (info, stack) = (&profile.info, FirstId::unused(connection, "stacks")?);
    let description = info.description.as_ref();
    let name = description.map_or(base_name(options.display_name()), |description| &description.name);
    let digest = profile.digests.last().map(digest_text).unwrap_or_default();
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
            ":recording": options.recording.as_ref().unwrap_or(&digest),
            ":interval_us": info.interval_us,
            ":tick_us": profile.tick_us(),
            ":duration_us": info.duration_us,
            ":code_logged": !profile.code.is_empty(),
            ":deopts_logged": info.deopts_logged,
            ":records": profile.digests.len() as i64,
            ":digest": digest,
            ":options": settings,
            ":first_stack_id": stack.0,
            ":last_stack_id": stack.0 + profile.samples.nodes.len() as i64 - 1,
        },
    )?;
    let ids = FirstIds {
        run: RunId(connection.last_insert_rowid()),
        function: FirstId::unused(connection, "functions")?,
        code: FirstId::unused(connection, "code_objects")?,
        line: FirstId::unused(connection, "lines")?,
        stack,
    };
    let (written, totals) =
        crate::parallel::join(|| tables::write(connection, profile, ids, options), || Totals::of(&profile.samples));
    written?;
    store::write_totals(connection, ids, &totals)?;
    if replaced.is_some() {
        store::delete_unused_sources(connection)?;
    }
    Ok(ids.run)
}

//! Migrates the tables and keeps the views current.

use std::path::Path;

use rusqlite::{Connection, TransactionBehavior};

use crate::catalog;
use crate::error::{Error, Result};

/// `V8pf` in ASCII.
const APPLICATION_ID: u32 = 0x5638_7066;
pub(super) const CURRENT: u32 = catalog::MIGRATIONS.len() as u32;
/// Tells our views from the user's, so that a refresh can drop the ones we no longer ship.
const VIEW_TAG: &str = "/* v8prof */";

/// The store's schema version; 0 for a file with nothing in it.
pub(super) fn version(connection: &Connection, path: &Path) -> Result<u32> {
    version_up_to(connection, path, CURRENT)
}

fn version_up_to(connection: &Connection, path: &Path, supported: u32) -> Result<u32> {
    // One read transaction, since another process may be creating the store just now.
    let snapshot = connection.is_autocommit().then(|| connection.unchecked_transaction()).transpose()?;
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0).map(|value| value as u32));
    let is_empty = || connection.prepare("SELECT 1 FROM sqlite_master")?.exists([]).map(|any| !any);
    let (owner, found) = (pragma("application_id")?, pragma("user_version")?);
    // A newer store's schema may not even parse, so it is read only when the file is not ours.
    let is_new = owner == 0 && found == 0 && is_empty()?;
    drop(snapshot);
    match owner {
        APPLICATION_ID if found > supported => Err(Error::TooNew { path: path.into(), found, supported }),
        APPLICATION_ID if found > 0 => Ok(found),
        _ if is_new => Ok(0),
        _ => Err(Error::NotAStore { path: path.into() }),
    }
}

/// Applies the missing migrations and refreshes the views, all or nothing.
pub(super) fn upgrade(connection: &mut Connection, path: &Path, migrations: &[&str]) -> Result<()> {
    let newest = migrations.len() as u32;
    if version_up_to(connection, path, newest)? == newest && views_are_current(connection)? {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    // Asked again under the lock.
    let found = version_up_to(&transaction, path, newest)?;
    for (name, _) in stored_views(&transaction)? {
        transaction.execute_batch(&format!("DROP VIEW main.\"{}\"", name.replace('"', "\"\"")))?;
    }
    for migration in &migrations[found as usize..] {
        transaction.execute_batch(migration)?;
    }
    for (name, body) in catalog::view_bodies() {
        // A user's own table or view keeps its name; reads then get ours as a TEMP view.
        transaction.execute_batch(&format!("CREATE VIEW IF NOT EXISTS {name} {VIEW_TAG} {body}"))?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", newest)?;
    transaction.commit()?;
    shadow_outdated_views(connection)
}

fn stored_views(connection: &Connection) -> Result<Vec<(String, String)>> {
    let mut query =
        connection.prepare("SELECT name, sql FROM main.sqlite_master WHERE type = 'view' AND instr(sql, ?)")?;
    Ok(query.query_map([VIEW_TAG], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_, _>>()?)
}

fn views_are_current(connection: &Connection) -> Result<bool> {
    let stored = stored_views(connection)?;
    let is_stored = |(name, body)| stored.iter().any(|view| view.1 == format!("CREATE VIEW {name} {VIEW_TAG} {body}"));
    Ok(stored.len() == catalog::view_bodies().count() && catalog::view_bodies().all(is_stored))
}

pub(super) fn shadow_outdated_views(connection: &Connection) -> Result<()> {
    if views_are_current(connection)? { Ok(()) } else { shadow_views(connection, |_| None) }
}

/// Hides the stored views behind TEMP ones, which in turn read TEMP tables where there are any.
/// `condition` may give a view a WHERE clause.
pub(crate) fn shadow_views(connection: &Connection, condition: impl Fn(&str) -> Option<String>) -> Result<()> {
    for (name, body) in catalog::view_bodies() {
        let filter = condition(name).map_or_else(String::new, |condition| format!("WHERE {condition}"));
        connection
            .execute_batch(&format!("DROP VIEW IF EXISTS temp.{name}; CREATE TEMP VIEW {name} {body} {filter}"))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column_count(connection: &Connection) -> i64 {
        connection.query_row("SELECT count(*) FROM pragma_table_info('marks')", [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn migrations_apply_together_or_not_at_all() {
        let (mut connection, path) = (Connection::open_in_memory().unwrap(), Path::new("test.db"));
        upgrade(&mut connection, path, catalog::MIGRATIONS).unwrap();
        let before = column_count(&connection);
        let with = |more: &[&'static str]| [catalog::MIGRATIONS, more].concat();
        let good = "ALTER TABLE marks ADD COLUMN colour TEXT";

        assert!(upgrade(&mut connection, path, &with(&[good, "ALTER TABLE missing ADD COLUMN x"])).is_err());
        assert_eq!((version(&connection, path).unwrap(), column_count(&connection)), (CURRENT, before));
        assert!(views_are_current(&connection).unwrap());

        upgrade(&mut connection, path, &with(&[good])).unwrap();
        assert_eq!(column_count(&connection), before + 1);
        assert!(matches!(version(&connection, path), Err(Error::TooNew { found, .. }) if found == CURRENT + 1));
    }
}

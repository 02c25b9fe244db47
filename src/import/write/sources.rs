//! Stores each source text once, however many scripts and runs share it.

use rusqlite::{Connection, OptionalExtension, Statement};

use crate::error::Result;
use crate::import::rows::Source;

pub(super) struct Sources<'a> {
    find: Statement<'a>,
    insert: Statement<'a>,
    pub are_kept: bool,
}

impl<'a> Sources<'a> {
    pub fn new(connection: &'a Connection, are_kept: bool) -> Result<Self> {
        let find = connection.prepare("SELECT id FROM sources WHERE digest = ?")?;
        let insert = connection.prepare("INSERT OR FAIL INTO sources (digest, text) VALUES (?, ?)")?;
        Ok(Self { find, insert, are_kept })
    }

    /// Returns the id of the text, if text is kept.
    pub fn add(&mut self, source: &Source) -> Result<Option<i64>> {
        if !self.are_kept {
            return Ok(None);
        }
        let digest = format!("{:032x}", source.digest);
        let known = self.find.query_row([&digest], |row| row.get(0)).optional()?;
        Ok(Some(known.map_or_else(|| self.insert.insert([&digest, &source.text.text]), Ok)?))
    }
}

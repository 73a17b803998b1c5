//! Short ways to run a statement, which is compiled once for each connection.

use anyhow::{Context, Result};
use rusqlite::types::FromSql;
use rusqlite::{Connection, Params, Row};

/// The number in a [`sketchless_core::ids::PhotoId`], as SQL takes it.
pub type PhotoKey = i64;

pub fn run(db: &Connection, sql: &str, params: impl Params) -> Result<()> {
    count_changed(db, sql, params).map(drop)
}

/// Runs a statement, and returns how many rows it changed.
pub fn count_changed(db: &Connection, sql: &str, params: impl Params) -> Result<usize> {
    Ok(db.prepare_cached(sql)?.execute(params)?)
}

pub fn all<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    let mut statement = db.prepare_cached(sql)?;
    let rows = statement.query_map(params, read)?;
    Ok(rows.collect::<Result<_, _>>()?)
}

/// Every row, as a tuple of its columns.
pub fn tuples<T>(db: &Connection, sql: &str, params: impl Params) -> Result<Vec<T>>
where
    T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>,
{
    all(db, sql, params, |row| row.try_into())
}

/// The first column of every row.
pub fn column<T: FromSql>(db: &Connection, sql: &str, params: impl Params) -> Result<Vec<T>> {
    all(db, sql, params, |row| row.get(0))
}

/// The first column of the first row.
pub fn maybe<T: FromSql>(db: &Connection, sql: &str, params: impl Params) -> Result<Option<T>> {
    Ok(column(db, sql, params)?.into_iter().next())
}

pub fn one<T: FromSql>(db: &Connection, sql: &str, params: impl Params) -> Result<T> {
    maybe(db, sql, params)?.context("the store lacks a row")
}

//! Short ways to run a statement, which is compiled once for each connection.

use anyhow::{Context, Result};
use rusqlite::{Connection, Params, Row};

pub fn run(db: &Connection, sql: &str, params: impl Params) -> Result<usize> {
    Ok(db.prepare_cached(sql)?.execute(params)?)
}

pub fn all<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    let mut statement = db.prepare_cached(sql)?;
    Ok(statement
        .query_map(params, read)?
        .collect::<Result<_, _>>()?)
}

/// The number in a [`PhotoId`], as SQL takes it.
pub type PhotoKey = i64;

/// The first column of the first row.
pub fn maybe<T: rusqlite::types::FromSql>(
    db: &Connection,
    sql: &str,
    params: impl Params,
) -> Result<Option<T>> {
    Ok(all(db, sql, params, |row| row.get(0))?.into_iter().next())
}

pub fn one<T: rusqlite::types::FromSql>(
    db: &Connection,
    sql: &str,
    params: impl Params,
) -> Result<T> {
    maybe(db, sql, params)?.context("the store lacks a row")
}

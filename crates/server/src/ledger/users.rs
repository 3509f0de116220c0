//! Users and their tokens. Of a token only the hash is kept.

use jiff::civil::Date;
use rusqlite::params;

use super::{Json, Ledger, json};
use crate::problem::Result;
use crate::users::{Allowance, Grant, Spent};

impl Ledger {
    pub(crate) async fn users(&self) -> Result<Vec<(String, Allowance, Spent)>> {
        self.write(|db| {
            let mut query = db.prepare("SELECT name, runs_per_minute, tokens_per_day, spent_on, spent FROM users")?;
            let users = query.query_map([], |row| {
                let allowance = Allowance { runs_per_minute: row.get(1)?, tokens_per_day: row.get(2)? };
                let day = row.get::<_, Option<Json<Date>>>(3)?.map_or(Date::ZERO, |day| day.0);
                Ok((row.get(0)?, allowance, Spent { day, tokens: row.get::<_, i64>(4)? as u64 }))
            });
            users?.collect()
        })
        .await
    }

    pub(crate) async fn put_user(&self, name: String, allowance: Allowance) -> Result<()> {
        let sql = "INSERT INTO users (name, runs_per_minute, tokens_per_day) VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET runs_per_minute = ?2, tokens_per_day = ?3";
        self.write(move |db| {
            db.execute(sql, params![name, allowance.runs_per_minute, allowance.tokens_per_day]).map(drop)
        })
        .await
    }

    pub(crate) async fn note_spent(&self, name: String, Spent { day, tokens }: Spent) -> Result<()> {
        // Notes may arrive out of order.
        let sql =
            "UPDATE users SET spent_on = ?2, spent = ?3 WHERE name = ?1 AND (coalesce(spent_on, ''), spent) < (?2, ?3)";
        self.write(move |db| db.execute(sql, params![name, json(day), tokens as i64]).map(drop)).await
    }

    /// With every row that names the user.
    pub(crate) async fn remove_user(&self, name: String) -> Result<()> {
        self.write(move |db| db.execute("DELETE FROM users WHERE name = ?", [name])).await?;
        self.scrub().await
    }

    /// Each with its token's hash.
    pub(crate) async fn grants(&self) -> Result<Vec<(String, Grant)>> {
        self.write(|db| {
            let mut query = db.prepare("SELECT hash, id, user, rights FROM tokens")?;
            let grants = query.query_map([], |row| {
                Ok((row.get(0)?, Grant::new(row.get(1)?, row.get(2)?, row.get::<_, Json<_>>(3)?.0)))
            });
            grants?.collect()
        })
        .await
    }

    pub(crate) async fn add_grant(&self, hash: String, Grant { id, user, rights, .. }: Grant) -> Result<()> {
        let sql = "INSERT INTO tokens VALUES (?, ?, ?, ?)";
        self.write(move |db| db.execute(sql, params![id, hash, user, json(rights)]).map(drop)).await
    }

    pub(crate) async fn remove_grant(&self, id: String) -> Result<()> {
        self.write(move |db| db.execute("DELETE FROM tokens WHERE id = ?", [id]).map(drop)).await
    }
}

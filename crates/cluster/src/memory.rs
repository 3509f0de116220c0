//! Long-term memory and knowledge in PostgreSQL, with pgvector.

use std::sync::LazyLock;

use clipwright_memory::store::{Candidate, Change, Content, Entry, ExportedEntry, Kind, Query, Source};
use clipwright_memory::{Error, Result, Store};
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::Row;

use crate::Database;
use crate::database::{Values, number_in};

const MOST_KEYWORDS: usize = 32;
const OWN: &str = "account = $1 AND collection = $2";
const ENTRY: &str = "id, created, kind, text, source, heading, place";

/// A word counts for more the rarer it is, as in the embedded store. Every vector is compared, since an index would
/// need all of them to have one length.
const CANDIDATES: &str = "WITH own AS NOT MATERIALIZED (
        SELECT * FROM entries WHERE account = $1 AND collection = $2 AND owner = $3 AND kind = ANY($4)
    ), counts AS MATERIALIZED (
        SELECT term, greatest(1, (SELECT count(*) FROM own WHERE terms @> ARRAY[term])) AS found,
            greatest(1, (SELECT count(*) FROM own)) AS total
        FROM unnest(stems($5)) AS term
    ), weights AS (
        SELECT term, ln(1 + (total - found + 0.5)::float8 / (found + 0.5)) AS rarity FROM counts
    ), worded AS (
        SELECT id, sum(rarity) / (SELECT sum(rarity) FROM weights) AS wording
        FROM weights JOIN own ON terms @> ARRAY[term] GROUP BY id ORDER BY wording DESC, id DESC LIMIT $6
    ), nearest AS (
        SELECT id FROM own WHERE space = $7 ORDER BY vector <=> $8::real[]::vector LIMIT $6
    )
    SELECT id, created, kind, text, source, heading, place, coalesce(wording, 0)::real AS wording,
        CASE WHEN space = $7 THEN 1 - (vector <=> $8::real[]::vector) ELSE 0 END::real AS meaning
    FROM worded FULL JOIN nearest USING (id) JOIN own USING (id)";

/// What one of a home's SQLite files would hold.
pub struct PostgresStore {
    database: Database,
    account: String,
    collection: String,
}

impl PostgresStore {
    /// `collection` is `memory` or `knowledge`.
    pub fn new(database: &Database, account: &str, collection: &str) -> Self {
        Self { database: database.for_blocking(), account: account.to_owned(), collection: collection.to_owned() }
    }

    /// Inserts an exported entry with its id, its time and its vector.
    pub(crate) fn adopt(&self, ExportedEntry { owner, entry, stamp, space, vector }: &ExportedEntry) -> Result<()> {
        let sql = "WITH adopted AS (
                INSERT INTO entries VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, stems($13), $14, $15::real[]::vector)
                ON CONFLICT DO NOTHING
            ) SELECT setval('entry_ids', greatest($3, last_value)) FROM entry_ids";
        let Columns { key, kind, text, source, heading, place, words } = Columns::of(&entry.content);
        let values: &Values<'_> = &[
            &entry.id,
            owner,
            &key,
            &kind,
            &text,
            &source,
            &heading,
            &place,
            stamp,
            &entry.created,
            &words,
            space,
            vector,
        ];
        self.query(sql, values).map(drop)
    }

    /// `values` are those after the account and the collection.
    fn query(&self, sql: &str, values: &Values<'_>) -> Result<Vec<Row>> {
        let own: &Values<'_> = &[&self.account, &self.collection];
        block_on(self.database.query(sql, &[own, values].concat()))
    }
}

impl Store for PostgresStore {
    fn apply(&self, owner: &str, change: &Change) -> Result<Vec<i64>> {
        let (account, collection) = (&self.account, &self.collection);
        let added = &Vec::from_iter(change.add.iter().map(Columns::of));
        block_on(self.database.run(|mut client| async move {
            let transaction = client.transaction().await?;
            let sql = format!("DELETE FROM entries WHERE {OWN} AND owner = $3 AND id = ANY($4)");
            transaction.execute(&sql, &[account, collection, &owner, &change.remove]).await?;
            let sql = format!("DELETE FROM entries WHERE {OWN} AND owner = $3 AND key = $4 AND text != $5");
            let outdate = transaction.prepare_cached(&sql).await?;
            let sql = "INSERT INTO entries (account, collection, owner, key, kind, text, source, heading, place, stamp, terms)
                VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, stems($11))
                ON CONFLICT (account, collection, owner, key) DO UPDATE SET place = $9, stamp = $10 RETURNING id";
            let (put, mut ids) = (transaction.prepare_cached(sql).await?, Vec::new());
            let stamp = change.whole_source.as_ref().map_or("", |(_, stamp)| stamp);
            for Columns { key, kind, text, source, heading, place, words } in added {
                transaction.execute(&outdate, &[account, collection, &owner, key, text]).await?;
                let values: &Values<'_> =
                    &[account, collection, &owner, key, kind, text, source, heading, place, &stamp, words];
                ids.push(transaction.query_one(&put, values).await?.get(0));
            }
            if let Some((name, stamp)) = &change.whole_source {
                let sql = format!("DELETE FROM entries WHERE {OWN} AND owner = $3 AND source = $4 AND stamp != $5");
                transaction.execute(&sql, &[account, collection, &owner, name, stamp]).await?;
            }
            transaction.commit().await.map(|()| ids)
        }))
    }

    fn list(&self, owner: &str, kinds: &[Kind], most: usize) -> Result<Vec<Entry>> {
        let sql = format!(
            "SELECT {ENTRY} FROM entries WHERE {OWN} AND owner = $3 AND kind = ANY($4) ORDER BY id DESC LIMIT $5"
        );
        Ok(self.query(&sql, &[&owner, &names(kinds), &limit(most)])?.iter().map(entry_in).collect())
    }

    fn sources(&self, owner: &str) -> Result<Vec<Source>> {
        let sql = format!(
            "SELECT source, min(stamp), count(*) FROM entries WHERE {OWN} AND owner = $3 AND source > ''
            GROUP BY source ORDER BY source"
        );
        let source =
            |row: &Row| Source { name: row.get(0), stamp: row.get(1), passages: number_in(row, "count") as usize };
        Ok(self.query(&sql, &[&owner])?.iter().map(source).collect())
    }

    fn remove_source(&self, name: &str) -> Result<()> {
        self.query(&format!("DELETE FROM entries WHERE {OWN} AND source = $3 AND source > ''"), &[&name]).map(drop)
    }

    fn unembedded(&self, owner: &str, space: &str, most: usize) -> Result<Vec<Entry>> {
        // Two ranges of the index, where `!=` would read all of it.
        let sql =
            format!("SELECT {ENTRY} FROM entries WHERE {OWN} AND owner = $3 AND (space < $4 OR space > $4) LIMIT $5");
        Ok(self.query(&sql, &[&owner, &space, &limit(most)])?.iter().map(entry_in).collect())
    }

    fn set_vectors(&self, space: &str, vectors: &[(i64, Vec<f32>)]) -> Result<()> {
        let sql = format!(
            "UPDATE entries SET space = $3, vector = (pair ->> 1)::vector FROM json_array_elements($4::text::json) AS pair
            WHERE {OWN} AND id = (pair ->> 0)::bigint"
        );
        self.query(&sql, &[&space, &crate::ledger::json(vectors)]).map(drop)
    }

    fn candidates(&self, owner: &str, query: &Query<'_>) -> Result<Vec<Candidate>> {
        let keywords =
            Vec::from_iter(query.keywords.iter().take(MOST_KEYWORDS).map(|word| storable(word).to_lowercase()));
        let (space, vector) = query.vector.unzip();
        let rows =
            self.query(CANDIDATES, &[&owner, &names(query.kinds), &keywords, &limit(query.most), &space, &vector])?;
        let candidate = |row: &Row| Candidate {
            entry: entry_in(row),
            similarity: row.get("meaning"),
            keyword_score: row.get("wording"),
        };
        Ok(rows.iter().map(candidate).collect())
    }
}

struct Columns {
    key: String,
    kind: &'static str,
    text: String,
    source: String,
    heading: String,
    place: String,
    words: Vec<String>,
}

impl Columns {
    fn of(content: &Content) -> Self {
        let [text, source, heading, place] =
            [&content.text, &content.source, &content.heading, &content.place].map(|text| storable(text));
        let words = content.words().split_whitespace().map(str::to_owned).collect();
        Self { key: content.key(), kind: content.kind.name(), text, source, heading, place, words }
    }
}

/// The store's callers may be on a runtime's thread, where no runtime can be entered.
fn block_on<T: Send>(work: impl Future<Output = clipwright_harness::Result<T>> + Send) -> Result<T> {
    static RUNTIME: LazyLock<std::io::Result<Runtime>> =
        LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build());
    let runtime = RUNTIME.as_ref().map_err(|error| Error::Unavailable(error.to_string()))?;
    let done = std::thread::scope(|scope| scope.spawn(|| runtime.block_on(work)).join());
    done.unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(|error| Error::Unavailable(error.to_string()))
}

fn entry_in(row: &Row) -> Entry {
    let kind =
        Kind::PERSONAL.into_iter().find(|kind| kind.name() == row.get::<_, &str>("kind")).unwrap_or(Kind::Passage);
    let [text, source, heading, place] = ["text", "source", "heading", "place"].map(|column| row.get(column));
    Entry { id: row.get("id"), created: row.get("created"), content: Content { kind, text, source, heading, place } }
}

/// PostgreSQL's text has no room for this one character.
fn storable(text: &str) -> String {
    text.replace('\0', " ")
}

fn names(kinds: &[Kind]) -> Vec<&'static str> {
    kinds.iter().map(|kind| kind.name()).collect()
}

fn limit(most: usize) -> i64 {
    most.try_into().unwrap_or(i64::MAX)
}

//! The SQLite tools.

use clipwright_harness::ErrorKind::{BadInput, Denied, Failed, Unavailable};
use clipwright_harness::ToolResult;
use rusqlite::Connection;
use serde_json::{Value, json};

use crate::{Workdir, assert_error, call_one, data};

const NAME: &str = "shop #1?.db";
const SHOP: &str = "
    CREATE TABLE items(id INTEGER PRIMARY KEY, name TEXT /* as sold */, picture BLOB);
    CREATE INDEX by_name ON items(name);
    CREATE VIEW names AS SELECT name FROM items;
    CREATE VIRTUAL TABLE notes USING fts5(text);
    CREATE VIRTUAL TABLE places USING rtree(id, low, high);
    INSERT INTO items VALUES (1, '茶', x'00ff'), (9007199254740993, NULL, NULL);
    INSERT INTO notes VALUES ('green tea'); INSERT INTO places VALUES (7, 0, 1);";

fn shop(workdir: &Workdir, journal: &str) -> Connection {
    let connection = Connection::open(workdir.path("agent/out").join(NAME)).unwrap();
    connection.execute_batch(&format!("PRAGMA journal_mode = {journal}; PRAGMA synchronous = OFF; {SHOP}")).unwrap();
    connection
}

async fn call(workdir: &Workdir, mut params: Value, tool: &str, args: Value) -> ToolResult {
    params.as_object_mut().unwrap().entry("path").or_insert(format!("out/{NAME}").into());
    let tools = clipwright_tools::sqlite(serde_json::from_value(params).unwrap(), &workdir.path("agent")).unwrap();
    call_one(&tools, tool, args, workdir.context()).await
}

#[tokio::test]
async fn no_statement_writes_or_attaches() {
    let workdir = Workdir::new();
    drop(shop(&workdir, "DELETE"));
    let folder = workdir.path("agent/out");
    let files = || folder.read_dir().unwrap().map(|entry| std::fs::read(entry.unwrap().path()).unwrap()).collect();
    let before: Vec<_> = files();
    let statements = "
        INSERT INTO items(name) VALUES ('x')
        REPLACE INTO items(id) VALUES (1)
        UPDATE items SET name = 'x' RETURNING id
        WITH gone AS (SELECT 1) DELETE FROM items
        /* SELECT */ dElEtE FROM items
        INSERT INTO notes(notes) VALUES ('rebuild')
        DELETE FROM places
        CREATE TABLE more(x)
        CREATE TEMP TABLE more AS SELECT 1
        CREATE TEMP VIEW more AS SELECT 1
        CREATE VIRTUAL TABLE temp.more USING dbstat
        CREATE TRIGGER more AFTER DELETE ON items BEGIN SELECT 1; END
        ALTER TABLE items ADD COLUMN more
        DROP TABLE items
        REINDEX
        ANALYZE
        ATTACH 'FOLDER/other.db' AS other
        ATTACH 'FOLDER/' || 'other.db' AS other
        ATTACH ':memory:' AS other
        DETACH main
        VACUUM
        VACUUM INTO 'FOLDER/other.db'
        BEGIN EXCLUSIVE
        SAVEPOINT here
        PRAGMA query_only = OFF
        PRAGMA writable_schema = ON
        PRAGMA journal_mode = WAL
        PRAGMA main.user_version(7)
        PRAGMA temp_store_directory = 'FOLDER'
        PRAGMA hard_heap_limit = 1
        PRAGMA wal_checkpoint
        SELECT * FROM pragma_optimize
        SELECT LOAD_EXTENSION('FOLDER/old')
        SELECT fts3_tokenizer('simple')
        SELECT 1; SELECT 2
        SELECT 1; DELETE FROM items
        SELECT 1; PRAGMA hard_heap_limit = 1
        ; DELETE FROM items";
    for sql in statements.trim().replace("FOLDER", folder.to_str().unwrap()).lines() {
        let result = call(&workdir, json!({}), "query", json!({"sql": sql})).await;
        assert_eq!(result.error.as_ref().map(|error| error.kind), Some(Denied), "{sql}: {result:?}");
        assert!(files() == before, "{sql}");
    }
}

#[tokio::test]
async fn values_come_back_exactly_even_from_an_unfinished_log() {
    let workdir = Workdir::new();
    let writer = shop(&workdir, "WAL");
    writer.execute_batch("BEGIN; DELETE FROM items").unwrap();
    let blob = json!({"blob_bytes": 2, "hex": "00ff"});
    for (sql, params, rows) in [
        ("SELECT * FROM items; -- all", json!([]), json!([[1, "茶", blob], ["9007199254740993", null, null]])),
        ("SELECT name FROM items WHERE name = ?", json!(["x' OR 1 --"]), json!([])),
        ("SELECT name IS NULL FROM items WHERE id = ?", json!([9_007_199_254_740_993_i64]), json!([[1]])),
        ("SELECT ?, ?, ?, 1e999, CAST(x'ff' AS TEXT)", json!([0.5, true, null]), json!([[0.5, 1, null, "inf", "�"]])),
        ("SELECT text FROM notes WHERE notes MATCH :word", json!(["tea"]), json!([["green tea"]])),
        ("SELECT id FROM places WHERE low < 0.5", json!([]), json!([[7]])),
        ("SELECT value FROM json_each('[4]')", json!([]), json!([[4]])),
        ("SELECT name FROM pragma_table_info('names')", json!([]), json!([["name"]])),
    ] {
        let result = call(&workdir, json!({}), "query", json!({"sql": sql, "params": params})).await;
        assert_eq!(result.data["rows"], rows, "{sql}: {result:?}");
    }
    let schema = call(&workdir, json!({"prefix": "shop_"}), "shop_schema", json!({})).await.text();
    assert!(
        schema.starts_with("4 table") && schema.contains("/* as sold */") && schema.contains("by_name"),
        "{schema}"
    );
    let one = call(&workdir, json!({}), "schema", json!({"table": "NAMES"})).await;
    assert_eq!(data(one), "CREATE VIEW names AS SELECT name FROM items;\n");
}

#[tokio::test]
async fn limits_hold_and_faults_are_named() {
    let workdir = Workdir::new();
    drop(shop(&workdir, "WAL"));
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT";
    let limits = json!({"max_rows": 1, "max_cell_characters": 2});
    let cut = call(&workdir, limits, "query", json!({"sql": format!("{endless} i, '一二三' i FROM n")})).await;
    assert_eq!(
        data(cut),
        json!({"columns": ["i", "i"], "rows": [[1, "一二… [1 more characters]"]], "truncated": true})
    );
    for (params, sql, kind, why) in [
        (json!({"timeout": "50ms"}), format!("{endless} count(*) FROM n").as_str(), Failed, "stopped after 50ms"),
        (json!({}), "SELECT randomblob(1e8)", BadInput, "16 MiB"),
        (json!({}), "SELECT colour FROM items", BadInput, "no such column: colour"),
        (json!({}), "SELECT ?", BadInput, "needed 1"),
        (json!({}), "-- nothing", BadInput, "no statement"),
        (json!({"path": "absent.db"}), "SELECT 1", Unavailable, "no database at"),
        (json!({"path": "private"}), "SELECT 1", Unavailable, "not a database"),
    ] {
        assert_error(&call(&workdir, params, "query", json!({"sql": sql})).await, kind, why);
    }
    assert_error(&call(&workdir, json!({}), "schema", json!({"table": "item"})).await, BadInput, "nearest is items");
}

CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner TEXT NOT NULL,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    source TEXT NOT NULL,
    heading TEXT NOT NULL,
    place TEXT NOT NULL,
    stamp TEXT NOT NULL,
    created INTEGER NOT NULL,
    space TEXT NOT NULL DEFAULT '',
    -- The sign of each number of the vector, as a bit.
    signs BLOB,
    UNIQUE (owner, key)
);
CREATE INDEX by_kind ON entries (owner, kind);
CREATE INDEX by_source ON entries (source, owner, stamp);
-- The first pass of a search reads only this.
CREATE INDEX by_space ON entries (owner, space, kind, signs);

CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector BLOB NOT NULL);

CREATE VIRTUAL TABLE words USING fts5 (terms, tokenize = 'porter unicode61 remove_diacritics 2');
INSERT INTO words (words, rank) VALUES ('secure-delete', 1);

CREATE TRIGGER removal AFTER DELETE ON entries BEGIN
    DELETE FROM vectors WHERE id = old.id;
    DELETE FROM words WHERE rowid = old.id;
END;

PRAGMA user_version = 1;

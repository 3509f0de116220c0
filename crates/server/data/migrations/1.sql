CREATE TABLE users (
    name TEXT PRIMARY KEY,
    runs_per_minute INTEGER,
    tokens_per_day INTEGER,
    spent_on TEXT,
    spent INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    rights TEXT NOT NULL
) STRICT;

CREATE TABLE tools (
    name TEXT PRIMARY KEY,
    params TEXT NOT NULL
) STRICT;

-- The sessions that the service has run. Times are milliseconds since 1970.
CREATE TABLE sessions (
    user TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    id TEXT NOT NULL,
    used INTEGER NOT NULL,
    -- Names the run at work, and is null when there is none.
    run TEXT,
    first_seq INTEGER NOT NULL,
    approve_all INTEGER NOT NULL,
    is_stopped INTEGER NOT NULL DEFAULT 0,
    callback_due INTEGER,
    PRIMARY KEY (user, id)
) STRICT;
CREATE INDEX sessions_due ON sessions (callback_due) WHERE callback_due IS NOT NULL;

CREATE TABLE idempotency_keys (
    user TEXT NOT NULL,
    key TEXT NOT NULL,
    request TEXT NOT NULL,
    session TEXT NOT NULL,
    first_seq INTEGER NOT NULL,
    PRIMARY KEY (user, key),
    FOREIGN KEY (user, session) REFERENCES sessions ON DELETE CASCADE
) STRICT;
CREATE INDEX keys_of_session ON idempotency_keys (user, session);

CREATE TABLE callbacks (
    user TEXT NOT NULL,
    session TEXT NOT NULL,
    key TEXT NOT NULL,
    result TEXT NOT NULL,
    is_seen INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (user, session, key),
    FOREIGN KEY (user, session) REFERENCES sessions ON DELETE CASCADE
) STRICT;

INSERT INTO users (name) VALUES ('owner');
PRAGMA user_version = 1;

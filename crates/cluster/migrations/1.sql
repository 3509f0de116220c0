-- The first six tables are the twins of those in a home's ledger, where `account` is called `user`.
CREATE TABLE users (
    name text PRIMARY KEY,
    runs_per_minute bigint,
    tokens_per_day bigint,
    spent_on text COLLATE "C",
    spent bigint NOT NULL DEFAULT 0,
    -- When the requests of the last minute no longer count.
    paid_off timestamptz NOT NULL DEFAULT 'epoch'
);
INSERT INTO users (name) VALUES ('owner');

CREATE TABLE tokens (
    id text PRIMARY KEY,
    hash text NOT NULL UNIQUE,
    account text NOT NULL REFERENCES users ON DELETE CASCADE,
    rights text NOT NULL
);

CREATE TABLE tools (
    name text PRIMARY KEY,
    params text NOT NULL,
    added bigint GENERATED ALWAYS AS IDENTITY
);

-- `used` and `callback_due` are milliseconds since 1970.
CREATE TABLE sessions (
    account text NOT NULL REFERENCES users ON DELETE CASCADE,
    id text NOT NULL,
    used bigint NOT NULL,
    -- Null when no run is at work. Each claim changes it, which shuts out whoever had the last.
    run text,
    first_seq bigint NOT NULL,
    approve_all boolean NOT NULL,
    callback_due bigint,
    resumes boolean NOT NULL DEFAULT false,
    answer text,
    stop text CHECK (stop IN ('pause', 'cancel')),
    lease bigint NOT NULL DEFAULT 0,
    is_queued boolean NOT NULL DEFAULT true,
    tries integer NOT NULL DEFAULT 0,
    -- Until then the server that marked it may still be logging its opening.
    held_until timestamptz NOT NULL DEFAULT 'epoch',
    -- Since when Temporal has not been told of a change.
    signal_owed timestamptz,
    -- Since when a workflow has been known to have it.
    in_hand timestamptz NOT NULL DEFAULT clock_timestamp(),
    failure text,
    PRIMARY KEY (account, id)
);
CREATE INDEX sessions_at_work ON sessions (used) WHERE run IS NOT NULL;
CREATE INDEX sessions_due ON sessions (callback_due) WHERE callback_due IS NOT NULL;
CREATE INDEX sessions_owed ON sessions (signal_owed) WHERE signal_owed IS NOT NULL;

CREATE TABLE idempotency_keys (
    account text NOT NULL,
    key text NOT NULL,
    request text NOT NULL,
    session text NOT NULL,
    first_seq bigint NOT NULL,
    PRIMARY KEY (account, key),
    FOREIGN KEY (account, session) REFERENCES sessions ON DELETE CASCADE
);
CREATE INDEX keys_of_session ON idempotency_keys (account, session);

CREATE TABLE callbacks (
    account text NOT NULL,
    session text NOT NULL,
    key text NOT NULL,
    result text NOT NULL,
    is_seen boolean NOT NULL DEFAULT false,
    PRIMARY KEY (account, session, key),
    FOREIGN KEY (account, session) REFERENCES sessions ON DELETE CASCADE
);

CREATE FUNCTION milliseconds() RETURNS bigint LANGUAGE sql
RETURN (extract(epoch FROM clock_timestamp()) * 1000)::bigint;

CREATE FUNCTION is_called_back(waiting sessions) RETURNS boolean LANGUAGE sql
RETURN waiting.callback_due IS NOT NULL AND (waiting.callback_due <= milliseconds() OR EXISTS (
    SELECT FROM callbacks WHERE account = waiting.account AND session = waiting.id AND NOT is_seen
));

-- Text and progress. A crash may lose them.
CREATE UNLOGGED TABLE passing (
    account text NOT NULL,
    session text NOT NULL,
    run text NOT NULL,
    shown text NOT NULL,
    PRIMARY KEY (account, session),
    FOREIGN KEY (account, session) REFERENCES sessions ON DELETE CASCADE
);

-- One row.
CREATE TABLE cluster (
    -- Raised by each change to users, tokens and tools.
    revision bigint NOT NULL,
    -- The bucket holds it too, once it has been claimed.
    id text NOT NULL DEFAULT gen_random_uuid(),
    has_bucket boolean NOT NULL DEFAULT false,
    queue text,
    home text,
    owner text,
    secret text NOT NULL,
    is_moving_in boolean NOT NULL DEFAULT false
);
INSERT INTO cluster (revision, secret) VALUES (1, gen_random_uuid()::text || gen_random_uuid()::text);

CREATE FUNCTION revise() RETURNS trigger LANGUAGE plpgsql
AS 'BEGIN UPDATE cluster SET revision = revision + 1; RETURN NULL; END';
CREATE TRIGGER revision AFTER INSERT OR DELETE OR UPDATE OF runs_per_minute, tokens_per_day ON users
EXECUTE FUNCTION revise();
CREATE TRIGGER revision AFTER INSERT OR DELETE ON tokens EXECUTE FUNCTION revise();
CREATE TRIGGER revision AFTER INSERT OR DELETE ON tools EXECUTE FUNCTION revise();

CREATE SEQUENCE fences;

CREATE TABLE logs (
    account text NOT NULL REFERENCES users ON DELETE CASCADE,
    session text NOT NULL,
    -- Only the writer that was given this number can append.
    fence bigint NOT NULL DEFAULT nextval('fences'),
    next_seq bigint NOT NULL DEFAULT 0,
    written timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (account, session)
);

CREATE TABLE events (
    account text NOT NULL,
    session text NOT NULL,
    seq bigint NOT NULL,
    -- As a log file has it. As jsonb its keys would change their order, and replay compares them.
    line text NOT NULL,
    PRIMARY KEY (account, session, seq),
    FOREIGN KEY (account, session) REFERENCES logs ON DELETE CASCADE
);

CREATE TABLE masks (
    account text NOT NULL,
    session text NOT NULL,
    added bigint GENERATED ALWAYS AS IDENTITY,
    lines bytea NOT NULL,
    PRIMARY KEY (account, session, added),
    FOREIGN KEY (account, session) REFERENCES logs ON DELETE CASCADE
);

CREATE TABLE blobs (
    account text NOT NULL,
    session text NOT NULL,
    hash text NOT NULL,
    bytes bytea NOT NULL,
    PRIMARY KEY (account, session, hash),
    FOREIGN KEY (account, session) REFERENCES logs ON DELETE CASCADE
);

-- What the bucket holds.
CREATE TABLE files (
    account text NOT NULL REFERENCES users ON DELETE CASCADE,
    -- In the user's home.
    path text COLLATE "C" NOT NULL,
    -- With the account before it and the hash after it, the object's key.
    bundle text NOT NULL,
    hash text NOT NULL,
    size bigint NOT NULL,
    is_executable boolean NOT NULL,
    stored_at timestamptz NOT NULL,
    PRIMARY KEY (account, path)
);
CREATE INDEX files_in_bundle ON files (account, bundle);
CREATE INDEX files_alike ON files (account, hash);

CREATE EXTENSION IF NOT EXISTS vector;

-- Without accents, and English words without their endings.
CREATE FUNCTION stems(words text []) RETURNS text [] LANGUAGE sql IMMUTABLE
RETURN ARRAY(
    SELECT DISTINCT coalesce((ts_lexize('english_stem', plain))[1], plain)
    FROM unnest(words) AS word, regexp_replace(normalize(left(word, 200), NFD), '[\u0300-\u036f]', '', 'g') AS plain
);

CREATE SEQUENCE entry_ids;

CREATE TABLE entries (
    account text NOT NULL REFERENCES users ON DELETE CASCADE,
    -- Stands for a file of a home: `memory` or `knowledge`.
    collection text NOT NULL,
    id bigint NOT NULL DEFAULT nextval('entry_ids'),
    owner text NOT NULL,
    key text NOT NULL,
    kind text NOT NULL,
    text text NOT NULL,
    source text COLLATE "C" NOT NULL,
    heading text NOT NULL,
    place text NOT NULL,
    stamp text NOT NULL,
    created timestamptz NOT NULL DEFAULT date_trunc('second', now()),
    terms text [] NOT NULL,
    space text NOT NULL DEFAULT '',
    vector vector,
    PRIMARY KEY (account, collection, id),
    UNIQUE (account, collection, owner, key)
);
CREATE INDEX entries_by_source ON entries (account, collection, source);
CREATE INDEX entries_by_space ON entries (account, collection, owner, space);
CREATE INDEX entries_by_term ON entries USING gin (terms);

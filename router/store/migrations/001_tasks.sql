-- version shares one counter with events.seq, so one cursor follows both.
CREATE TABLE tasks (
    number  INTEGER PRIMARY KEY,
    id      TEXT NOT NULL UNIQUE,
    parent  TEXT NOT NULL,
    repo    TEXT NOT NULL,
    state   TEXT NOT NULL,
    title   TEXT NOT NULL,
    version INTEGER NOT NULL,
    row     TEXT NOT NULL
);
CREATE INDEX tasks_by_parent ON tasks (parent);
CREATE INDEX tasks_by_repo ON tasks (parent, repo);
CREATE INDEX tasks_by_state ON tasks (state, parent);
CREATE INDEX tasks_by_version ON tasks (version);

-- Apart from tasks, so that a search reads only what a list shows.
CREATE TABLE records (
    id     TEXT PRIMARY KEY,
    record TEXT NOT NULL
);

CREATE TABLE events (
    seq   INTEGER PRIMARY KEY,
    task  TEXT NOT NULL,
    event TEXT NOT NULL
);
CREATE INDEX events_by_task ON events (task);

CREATE TABLE approvals (
    id       TEXT PRIMARY KEY,
    approval TEXT NOT NULL
);

CREATE TABLE spend (
    day           TEXT NOT NULL,
    repo          TEXT NOT NULL,
    adapter       TEXT NOT NULL,
    model         TEXT NOT NULL,
    billing       TEXT NOT NULL,
    usd           REAL,
    tokens_in     INTEGER,
    tokens_out    INTEGER,
    tokens_cached INTEGER,
    -- How many runs have no whole price, which makes usd a lower bound.
    unpriced      INTEGER NOT NULL,
    PRIMARY KEY (day, repo, adapter, model, billing)
) WITHOUT ROWID;

CREATE TABLE facts (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

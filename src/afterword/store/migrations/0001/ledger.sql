-- The ledger: append-only, and the truth. Only erasure changes a row, by removing its salt and payload.

CREATE TABLE events (
    number INTEGER PRIMARY KEY,  -- order of arrival in this file
    id TEXT NOT NULL UNIQUE,
    replica TEXT NOT NULL,
    visibility TEXT NOT NULL,    -- private or shared
    project TEXT NOT NULL,       -- empty for global
    position INTEGER NOT NULL,   -- gapless within (replica, visibility, project), from 1
    clock INTEGER NOT NULL,      -- hybrid logical clock
    time INTEGER NOT NULL,
    type TEXT NOT NULL,
    version INTEGER NOT NULL,
    subject TEXT NOT NULL,       -- the memory or item that it is about
    operation TEXT NOT NULL,     -- events written together, which are undone together
    run TEXT NOT NULL,           -- the automatic run that it belongs to, or empty
    digest TEXT NOT NULL,
    previous TEXT NOT NULL,
    hash TEXT NOT NULL,
    salt TEXT,
    payload TEXT,
    UNIQUE (replica, visibility, project, position)
);
CREATE INDEX events_by_subject ON events (subject);
CREATE INDEX events_by_operation ON events (operation);
CREATE INDEX events_by_run ON events (run) WHERE run != '';
CREATE INDEX events_by_clock ON events (clock);
CREATE INDEX events_erasing ON events (subject) WHERE type = 'erased';

-- Kept apart from the events, so that a cut-off tail shows.
CREATE TABLE heads (
    replica TEXT NOT NULL,
    visibility TEXT NOT NULL,
    project TEXT NOT NULL,
    position INTEGER NOT NULL,
    hash TEXT NOT NULL,
    event TEXT NOT NULL,
    PRIMARY KEY (replica, visibility, project)
) WITHOUT ROWID;

-- Every identity that this file has written under.
CREATE TABLE own_replicas (id TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- How this store regards each stream that sync has brought events for.
CREATE TABLE origins (
    replica TEXT NOT NULL,
    visibility TEXT NOT NULL,
    key TEXT NOT NULL,         -- the project as the stream's events name it
    project TEXT NOT NULL,     -- the project that it was received for
    author TEXT NOT NULL,
    vouched INTEGER NOT NULL,  -- events up to this position are the user's own, and later ones a teammate's
    PRIMARY KEY (replica, visibility, key)
) WITHOUT ROWID;

-- Subjects whose events arrived without their text, ahead of the erasure that a target showed for them.
CREATE TABLE erasures_awaited (id TEXT PRIMARY KEY) WITHOUT ROWID;

-- Derived data: `rebuild` recreates it from the ledger and the archive.

CREATE TABLE memories (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,  -- empty for global
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    clock INTEGER NOT NULL,  -- of its first event
    observed INTEGER NOT NULL,
    ended INTEGER,
    pinned INTEGER NOT NULL,
    key TEXT,
    claim_key TEXT,
    claim_value TEXT,
    wording INTEGER NOT NULL,  -- a hash of the normalised text
    turn TEXT,
    record TEXT NOT NULL
);
CREATE INDEX memories_by_project ON memories (project, status, clock);
CREATE INDEX memories_by_kind ON memories (kind, status, project);
CREATE INDEX memories_pinned ON memories (project) WHERE pinned;
CREATE INDEX memories_by_key ON memories (key) WHERE key IS NOT NULL;
CREATE INDEX memories_by_claim ON memories (claim_key) WHERE claim_key IS NOT NULL;
CREATE INDEX memories_by_wording ON memories (wording);
CREATE INDEX memories_by_turn ON memories (turn) WHERE turn IS NOT NULL;

CREATE TABLE memory_files (path TEXT NOT NULL, memory TEXT NOT NULL, PRIMARY KEY (path, memory)) WITHOUT ROWID;
CREATE INDEX memory_files_by_memory ON memory_files (memory);

CREATE TABLE links (
    memory TEXT NOT NULL,
    relation TEXT NOT NULL,
    other TEXT NOT NULL,
    weight REAL NOT NULL,
    PRIMARY KEY (memory, relation, other)
) WITHOUT ROWID;
CREATE INDEX links_backwards ON links (other, relation);
CREATE INDEX links_by_relation ON links (relation);

CREATE TABLE items (
    id TEXT PRIMARY KEY,
    family TEXT NOT NULL,
    project TEXT NOT NULL,
    clock INTEGER NOT NULL,
    record TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX items_by_family ON items (family, project, clock);

-- Turns and memories are indexed apart, so that the size of the archive costs a prompt nothing.
CREATE TABLE turn_passages (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    owner INTEGER NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    length INTEGER NOT NULL,  -- in terms
    hash INTEGER NOT NULL
);
CREATE INDEX turn_passages_by_owner ON turn_passages (owner);
CREATE INDEX turn_passages_by_hash ON turn_passages (hash);
CREATE VIRTUAL TABLE turn_words USING fts5 (terms, content = '', columnsize = 0, tokenize = "ascii tokenchars '.+#'");
CREATE VIRTUAL TABLE turn_postings USING fts5vocab (turn_words, instance);

CREATE TABLE memory_passages (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    owner INTEGER NOT NULL,
    is_cue INTEGER NOT NULL,
    text TEXT NOT NULL,
    terms TEXT NOT NULL,
    length INTEGER NOT NULL,
    hash INTEGER NOT NULL
);
CREATE INDEX memory_passages_by_owner ON memory_passages (owner);
CREATE INDEX memory_passages_by_hash ON memory_passages (hash);
CREATE VIRTUAL TABLE memory_words USING fts5 (terms, content = '', columnsize = 0, tokenize = "ascii tokenchars '.+#'");
CREATE VIRTUAL TABLE memory_postings USING fts5vocab (memory_words, instance);

CREATE TABLE embedders (number INTEGER PRIMARY KEY, identity TEXT NOT NULL UNIQUE);
CREATE TABLE vectors (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    hash INTEGER NOT NULL,
    embedder INTEGER NOT NULL,
    vector BLOB NOT NULL,  -- int8
    UNIQUE (hash, embedder)
);

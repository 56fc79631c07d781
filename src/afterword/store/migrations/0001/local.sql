-- Local data: durable, never synced. Merging projects rewrites every column named `project` outside the ledger.

CREATE TABLE projects (project TEXT PRIMARY KEY, root TEXT NOT NULL, mark TEXT) WITHOUT ROWID;
CREATE TABLE project_aliases (alias TEXT PRIMARY KEY, project TEXT NOT NULL) WITHOUT ROWID;

-- Files and folders that setup, a hook or ingest has named, and how far each file has been read.
CREATE TABLE transcripts (
    path BLOB PRIMARY KEY,
    is_folder INTEGER NOT NULL DEFAULT 0,
    project TEXT,  -- overrides the records' folders
    host TEXT,
    reader_version INTEGER NOT NULL DEFAULT 0,
    offset INTEGER NOT NULL DEFAULT 0,
    fingerprint TEXT NOT NULL DEFAULT '',
    stamp TEXT NOT NULL DEFAULT '',  -- size and modification time when last read to the end
    state TEXT NOT NULL DEFAULT '{}',
    lines INTEGER NOT NULL DEFAULT 0,
    skipped INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE conversations (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    host TEXT NOT NULL,
    id TEXT NOT NULL,
    subagent INTEGER NOT NULL,
    project TEXT NOT NULL,
    title TEXT,
    folder TEXT,
    started INTEGER,
    updated INTEGER,
    length INTEGER NOT NULL DEFAULT 0  -- turns and tool calls share one sequence of positions
);
CREATE INDEX conversations_by_id ON conversations (id);
CREATE INDEX conversations_by_project ON conversations (project, updated);

-- An erased or pruned turn keeps its row with no text, so that reading the transcript again cannot bring it back.
CREATE TABLE turns (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    conversation INTEGER NOT NULL,
    position INTEGER NOT NULL,
    host_id TEXT NOT NULL,
    role TEXT NOT NULL,
    speaker TEXT,
    time INTEGER,
    branch TEXT,
    text TEXT NOT NULL
);
CREATE INDEX turns_in_order ON turns (conversation, position);
CREATE INDEX turns_by_host_id ON turns (host_id);

CREATE TABLE tool_calls (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    key INTEGER NOT NULL UNIQUE,
    conversation INTEGER NOT NULL,
    position INTEGER NOT NULL,
    time INTEGER,
    name TEXT NOT NULL,
    summary TEXT NOT NULL,
    file TEXT,
    changes_file INTEGER NOT NULL,
    failed INTEGER,
    output TEXT NOT NULL DEFAULT '',
    shape INTEGER  -- a hash of a shell command without what differs between runs
);
CREATE INDEX commands_by_shape ON tool_calls (shape, time) WHERE shape NOT NULL;
CREATE INDEX failed_calls ON tool_calls (time) WHERE failed;
CREATE INDEX tool_calls_in_order ON tool_calls (conversation, position);

CREATE INDEX files_changed ON tool_calls (conversation, file) WHERE changes_file;

-- Conversations whose capture was switched off, or that were erased whole.
CREATE TABLE muted (conversation TEXT PRIMARY KEY) WITHOUT ROWID;

-- Salted hashes of erased wording.
CREATE TABLE tombstones (digest TEXT PRIMARY KEY, salt TEXT NOT NULL, words INTEGER NOT NULL, hint INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE usage (
    memory TEXT PRIMARY KEY,
    uses INTEGER NOT NULL DEFAULT 0,
    last_used INTEGER,
    helpful INTEGER NOT NULL DEFAULT 0,
    wrong INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE stale (memory TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE searches (
    number INTEGER PRIMARY KEY,
    time INTEGER NOT NULL,
    project TEXT NOT NULL,
    query TEXT NOT NULL,
    top TEXT  -- the best hit, or NULL if nothing fitted
);

CREATE TABLE jobs (
    kind TEXT NOT NULL,
    subject BLOB NOT NULL,
    priority INTEGER NOT NULL,
    due INTEGER NOT NULL,
    requests INTEGER NOT NULL DEFAULT 1,  -- a request that arrives during a run keeps the job
    leased_until INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    PRIMARY KEY (kind, subject)
) WITHOUT ROWID;

-- What hooks have seen and shown. Local data.

CREATE TABLE sessions (
    conversation TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    ended INTEGER,
    successor TEXT,  -- the conversation that /clear opened in its place
    context_from INTEGER NOT NULL DEFAULT 0  -- injections up to this one went with the last compaction
) WITHOUT ROWID;

-- It names what was shown and never quotes it, so erasing a memory leaves nothing here.
CREATE TABLE injections (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL,
    project TEXT NOT NULL,
    conversation TEXT NOT NULL,
    agent TEXT NOT NULL,
    moment TEXT NOT NULL,
    subject TEXT NOT NULL,
    reason TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    shown INTEGER NOT NULL  -- 0 for a near miss
);
CREATE INDEX injections_by_conversation ON injections (conversation, number);
CREATE INDEX injections_by_project ON injections (project, moment, number);
CREATE INDEX injections_by_subject ON injections (subject, moment, number) WHERE shown;

CREATE TABLE mentions (project TEXT NOT NULL, word TEXT NOT NULL, time INTEGER NOT NULL, count INTEGER NOT NULL);

CREATE TABLE firings (item TEXT PRIMARY KEY, count INTEGER NOT NULL, last INTEGER NOT NULL) WITHOUT ROWID;

-- Outcomes that a hook saw before the transcript had them, and approaches that someone reported.
CREATE TABLE attempts (
    project TEXT NOT NULL,
    shape INTEGER NOT NULL,
    is_approach INTEGER NOT NULL,
    what TEXT NOT NULL,
    failed INTEGER NOT NULL,
    error TEXT NOT NULL,
    time INTEGER NOT NULL
);
CREATE INDEX attempts_by_shape ON attempts (shape, time);
CREATE INDEX approaches ON attempts (project) WHERE is_approach;

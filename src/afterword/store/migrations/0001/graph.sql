-- The entity graph: derived from memories and the archive when it is read.
-- `source` is a memory's or a turn's id. `conversation` is 0 for a memory.

CREATE TABLE graph_mentions (
    project TEXT NOT NULL,
    conversation INTEGER NOT NULL,
    source TEXT NOT NULL,
    part INTEGER NOT NULL,  -- things in one part of one source occur together
    position INTEGER NOT NULL,  -- the order within the memory or conversation
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    how TEXT NOT NULL,  -- named, cited, replaced, changed or failed
    time INTEGER,
    recorded INTEGER
);
CREATE INDEX graph_mentions_by_source ON graph_mentions (conversation, source);
CREATE INDEX graph_mentions_by_time ON graph_mentions (project, time);

CREATE TABLE graph_links (
    project TEXT NOT NULL,
    conversation INTEGER NOT NULL,
    source TEXT NOT NULL,
    start TEXT NOT NULL,
    relation TEXT NOT NULL,
    end TEXT NOT NULL,
    stated INTEGER NOT NULL,
    time INTEGER,
    recorded INTEGER
);
CREATE INDEX graph_links_by_source ON graph_links (conversation, source);

-- The state that each conversation was in when it was read.
CREATE TABLE graph_read (conversation INTEGER PRIMARY KEY, stamp INTEGER NOT NULL);

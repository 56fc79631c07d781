-- Local data: where this store syncs, and how far it has got. Names are BLOBs so that erasing never rewrites them.

CREATE TABLE sync_targets (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    address BLOB NOT NULL,  -- a folder, or a URL without its password
    personal INTEGER NOT NULL,
    last_success INTEGER,
    error TEXT,
    set_aside TEXT NOT NULL DEFAULT '[]',
    UNIQUE (address, personal)
);

CREATE TABLE sync_projects (
    target INTEGER NOT NULL,
    project TEXT NOT NULL,  -- empty for global memories
    key TEXT,               -- its name at the target, if that is not its own
    PRIMARY KEY (target, project)
) WITHOUT ROWID;

-- How much of each stream a target was seen to hold. It outlives the target, because what has left cannot be renumbered.
CREATE TABLE sync_marks (
    replica BLOB NOT NULL,
    visibility BLOB NOT NULL,
    key TEXT NOT NULL,
    target INTEGER NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (replica, visibility, key, target)
) WITHOUT ROWID;

-- What each file of a folder held when it was last read, so that it is read again only when it changes.
CREATE TABLE sync_files (
    target INTEGER NOT NULL,
    path BLOB NOT NULL,
    summary BLOB NOT NULL,
    PRIMARY KEY (target, path)
);

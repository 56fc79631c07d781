-- Local data about wikis. After two projects are merged, one project has two.
CREATE TABLE wikis (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    folder BLOB NOT NULL,
    compiled INTEGER NOT NULL DEFAULT 0
);

-- Records are blobs so that erasing's general scrub passes them by. The wiki erases from them itself, because it needs
-- each page as it was written to tell what the user has changed.
CREATE TABLE wiki_records (
    wiki TEXT NOT NULL,
    family TEXT NOT NULL,
    key TEXT NOT NULL,
    stamp INTEGER NOT NULL,  -- a hash of what the record was made from
    record BLOB NOT NULL,
    PRIMARY KEY (wiki, family, key)
);

-- The latest requests whose writes were committed, so that one which arrives again is not carried out twice.
CREATE TABLE requests (
    number INTEGER PRIMARY KEY,
    id INTEGER NOT NULL UNIQUE
) STRICT;

-- The latest requests whose writes were committed, so that one which arrives again is not carried out twice.
-- A negative id is that of a request which its caller has withdrawn.
CREATE TABLE requests (
    number INTEGER PRIMARY KEY,
    id INTEGER NOT NULL UNIQUE
) STRICT;

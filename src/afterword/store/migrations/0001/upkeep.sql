-- Local data: the digest that each cited file had at a given size and time, so that only changed files are read again.
CREATE TABLE file_digests (
    path INTEGER PRIMARY KEY,  -- a hash, so that erasing a memory leaves no file name behind
    stamp TEXT NOT NULL,
    digest TEXT NOT NULL
);

-- Local: the providers whose last call failed, and when the worker may try each again.
CREATE TABLE llm_pauses (
    provider TEXT PRIMARY KEY,
    until INTEGER NOT NULL,
    failures INTEGER NOT NULL,  -- in a row
    problem TEXT NOT NULL       -- in our own words, which never quote the user's text
) WITHOUT ROWID;

-- Local: the learned memories that the user has seen in `review`, and the rules that it has offered to write down.
CREATE TABLE reviewed (
    memory TEXT NOT NULL,
    step TEXT NOT NULL,  -- kept or offered
    PRIMARY KEY (memory, step)
) WITHOUT ROWID;

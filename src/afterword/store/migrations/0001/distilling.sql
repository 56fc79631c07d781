-- Local: how far each conversation has been distilled, as positions in it.
CREATE TABLE distilled (
    conversation INTEGER PRIMARY KEY,
    by_rules INTEGER NOT NULL DEFAULT 0,
    by_llm INTEGER NOT NULL DEFAULT 0,
    llm_failures INTEGER NOT NULL DEFAULT 0  -- in a row
);

-- What the rules have already acted on, so that reading a stretch again saves nothing twice.
CREATE TABLE lessons (
    conversation INTEGER NOT NULL,
    position INTEGER NOT NULL,
    label INTEGER NOT NULL,  -- a hash
    memory TEXT,             -- the memory that it created, while a later turn may still take it back
    PRIMARY KEY (conversation, position, label)
) WITHOUT ROWID;

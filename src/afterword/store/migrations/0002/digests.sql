-- Derived: what each conversation was about and what came of it.
CREATE TABLE digests (
    conversation INTEGER PRIMARY KEY,
    length INTEGER NOT NULL,  -- of the conversation when this was made; -1 if it must be made again
    record TEXT NOT NULL
);

-- Derived: what leads to a conversation. A clue is a hash of a project and one word, file, branch, ticket or commit.
CREATE TABLE clues (
    clue INTEGER NOT NULL,
    conversation INTEGER NOT NULL,
    weight INTEGER NOT NULL,
    PRIMARY KEY (clue, conversation)
) WITHOUT ROWID;
CREATE INDEX clues_by_conversation ON clues (conversation);

-- Local: an LLM's account of a conversation, which its digest prefers.
CREATE TABLE retellings (
    conversation INTEGER PRIMARY KEY,
    length INTEGER NOT NULL,  -- how much of the conversation it covers
    title TEXT NOT NULL,
    outcome TEXT NOT NULL,
    open TEXT NOT NULL  -- a JSON list
);

-- Local: what the repository's history says became of a conversation's work, such as "reverted".
CREATE TABLE fates (conversation INTEGER PRIMARY KEY, fate TEXT NOT NULL);

-- What was given, word for word. `origin` is the conversation, or the second memory, that it quotes.
ALTER TABLE injections ADD COLUMN text TEXT NOT NULL DEFAULT '';
ALTER TABLE injections ADD COLUMN origin TEXT;
CREATE INDEX injections_by_origin ON injections (origin) WHERE origin NOT NULL;

-- All of these retell the archive, in part or in other words. Triggers drop them when it loses text, by whatever path.
CREATE VIEW retold (conversation) AS SELECT NULL WHERE 0;
CREATE TRIGGER drop_what_retells INSTEAD OF INSERT ON retold BEGIN
    DELETE FROM digests WHERE conversation = new.conversation;
    DELETE FROM clues WHERE conversation = new.conversation;
    DELETE FROM retellings WHERE conversation = new.conversation;
    UPDATE injections SET text = '', origin = NULL
    WHERE origin = (SELECT id FROM conversations WHERE number = new.conversation);
END;
CREATE TRIGGER turn_rewritten AFTER UPDATE OF text ON turns BEGIN
    INSERT INTO retold VALUES (old.conversation);
END;
CREATE TRIGGER call_rewritten AFTER UPDATE OF name, summary, file, output ON tool_calls
WHEN old.name != new.name OR old.summary != new.summary OR old.file IS NOT new.file OR old.output NOT IN ('', new.output) BEGIN
    INSERT INTO retold VALUES (old.conversation);
END;
CREATE TRIGGER title_dropped AFTER UPDATE OF title ON conversations WHEN old.title NOT NULL AND new.title IS NULL BEGIN
    INSERT INTO retold VALUES (old.number);
END;
CREATE TRIGGER payload_erased AFTER UPDATE OF payload ON events BEGIN
    UPDATE injections SET text = '' WHERE subject = old.subject AND shown;
    UPDATE injections SET text = '', origin = NULL WHERE origin = old.subject;
END;

CREATE TRIGGER conversation_changed AFTER UPDATE OF title, project ON conversations
WHEN old.title IS NOT new.title OR old.project != new.project BEGIN
    UPDATE digests SET length = -1 WHERE conversation = old.number;
END;
CREATE TRIGGER turn_moved AFTER UPDATE OF conversation, rewound ON turns BEGIN
    UPDATE digests SET length = -1 WHERE conversation = old.conversation;
END;

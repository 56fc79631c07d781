-- Erased wording is kept out of its own project. Empty: out of all, as format 1 kept it.
ALTER TABLE tombstones ADD COLUMN project TEXT NOT NULL DEFAULT '';

-- Local: hashes of the ids of turns and calls that were made while capture was off, which a fork would bring again.
CREATE TABLE off_the_record (key INTEGER PRIMARY KEY);

-- More shapes of secrets are known now, so what is stored may hold some.
INSERT INTO meta SELECT 'rescan due', 'true' WHERE EXISTS (SELECT 1 FROM turns) OR EXISTS (SELECT 1 FROM events);

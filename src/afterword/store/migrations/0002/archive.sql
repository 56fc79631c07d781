ALTER TABLE conversations ADD COLUMN scripted INTEGER NOT NULL DEFAULT 0;  -- no person was there
ALTER TABLE conversations ADD COLUMN remote TEXT;   -- as its transcript recorded it
ALTER TABLE conversations ADD COLUMN entered TEXT;  -- the folder that it was last in
-- 1: its project may be corrected without asking. Format 1 filed the others, or the user did.
ALTER TABLE conversations ADD COLUMN movable INTEGER NOT NULL DEFAULT 0;
ALTER TABLE turns ADD COLUMN rewound INTEGER NOT NULL DEFAULT 0;  -- the person went back to before it

-- The readers keep more than they did, so every transcript is read again.
UPDATE transcripts SET stamp = '';

-- The rules are others now: they read everything again, and what the old ones learned is looked over once.
UPDATE distilled SET by_rules = 0;
INSERT INTO meta SELECT 'learned by looser rules', 'true' WHERE EXISTS (SELECT 1 FROM lessons);

-- An apostrophe now parts words, so the word index is made anew.
INSERT INTO meta SELECT 'terms changed', 'true' WHERE EXISTS (SELECT 1 FROM turns) OR EXISTS (SELECT 1 FROM events);

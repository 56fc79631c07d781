-- Members may only read the tables. They write through functions, which know who is calling.

CREATE TABLE afterword.streams (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    audience text NOT NULL,  -- empty for the team, else the one role whose personal stream it is
    shelf text NOT NULL,     -- the project's name here
    replica text NOT NULL,
    visibility text NOT NULL,
    project text NOT NULL,   -- as its events name it
    owner text NOT NULL,
    author text NOT NULL,
    position bigint NOT NULL DEFAULT 0,
    hash text NOT NULL DEFAULT '',
    model text NOT NULL DEFAULT '',       -- the embedder that made its vectors,
    embedded bigint NOT NULL DEFAULT 0,   -- up to this position
    UNIQUE (audience, shelf, replica, visibility, project),
    CHECK (visibility = 'shared' OR audience <> '')
);
CREATE INDEX ON afterword.streams (replica);

CREATE TABLE afterword.events (
    stream bigint NOT NULL REFERENCES afterword.streams,
    audience text NOT NULL,
    id text NOT NULL,
    position bigint NOT NULL,
    clock bigint NOT NULL,
    time bigint NOT NULL,
    type text NOT NULL,
    version integer NOT NULL,
    subject text NOT NULL,
    operation text NOT NULL,
    run text NOT NULL,
    digest text NOT NULL,
    previous text NOT NULL,
    hash text NOT NULL,
    salt text,
    payload text,
    PRIMARY KEY (stream, position)
);
CREATE INDEX ON afterword.events (subject);

CREATE TABLE afterword.words (subject text NOT NULL, words text[] NOT NULL);
CREATE INDEX ON afterword.words (subject);
CREATE INDEX ON afterword.words USING gin (words);

ALTER TABLE afterword.streams ENABLE ROW LEVEL SECURITY;
ALTER TABLE afterword.events ENABLE ROW LEVEL SECURITY;
CREATE POLICY audience ON afterword.streams FOR SELECT USING (audience IN ('', session_user::text));
CREATE POLICY audience ON afterword.events FOR SELECT USING (audience IN ('', session_user::text));

CREATE FUNCTION afterword.append(
    personal boolean, on_shelf text, of_replica text, of_visibility text, of_project text, by_author text, batch jsonb
) RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    readers text := CASE WHEN personal THEN session_user::text ELSE '' END;
    head afterword.streams;
    erased text[];
BEGIN
    -- An erasure waits for the writes in progress, so that no text can commit behind its back.
    IF batch @> '[{"type": "erased"}]' THEN
        PERFORM pg_advisory_xact_lock(hashtext('afterword.erasing'));
    ELSE
        PERFORM pg_advisory_xact_lock_shared(hashtext('afterword.erasing'));
    END IF;

    IF EXISTS (SELECT FROM afterword.streams WHERE replica = of_replica AND audience = readers AND owner <> session_user) THEN
        RAISE 'it belongs to another role' USING ERRCODE = 'AW001';
    END IF;
    INSERT INTO afterword.streams (audience, shelf, replica, visibility, project, owner, author)
    VALUES (readers, on_shelf, of_replica, of_visibility, of_project, session_user, by_author) ON CONFLICT DO NOTHING;
    SELECT * INTO STRICT head FROM afterword.streams
    WHERE (audience, shelf, replica, visibility, project, owner)
        = (readers, on_shelf, of_replica, of_visibility, of_project, session_user::text) FOR UPDATE;
    IF head.hash IS DISTINCT FROM batch -> 0 ->> 'previous' THEN
        RAISE 'another machine has just added to it; sync again' USING ERRCODE = 'AW002';
    END IF;

    INSERT INTO afterword.events
    SELECT head.number, readers, e.id, head.position + given.place, e.clock, e.time, e.type, e.version, e.subject,
        e.operation, e.run, e.digest, e.previous, e.hash, e.salt, e.payload
    FROM jsonb_array_elements(batch) WITH ORDINALITY AS given (event, place),
        jsonb_populate_record(NULL::afterword.events, given.event) e;
    UPDATE afterword.streams
    SET position = position + jsonb_array_length(batch), hash = batch -> -1 ->> 'hash', author = by_author
    WHERE number = head.number;
    INSERT INTO afterword.words
    SELECT subject, words FROM jsonb_to_recordset(batch) AS e (subject text, words text[])
    WHERE words IS NOT NULL AND NOT personal;

    erased := ARRAY(
        SELECT subject FROM afterword.events WHERE audience = readers AND type = 'erased'
        AND subject = ANY (ARRAY(SELECT event ->> 'subject' FROM jsonb_array_elements(batch) event))
    );
    IF cardinality(erased) > 0 THEN
        UPDATE afterword.events SET salt = NULL, payload = NULL
        WHERE subject = ANY (erased) AND audience = readers AND type <> 'erased' AND payload IS NOT NULL;
        DELETE FROM afterword.words WHERE subject = ANY (erased) AND NOT personal;
        IF NOT personal AND to_regclass('afterword.vectors') IS NOT NULL THEN
            DELETE FROM afterword.vectors WHERE subject = ANY (erased);
        END IF;
    END IF;
END $$;

-- It can be called only once `afterword.vectors` exists, which needs pgvector.
CREATE FUNCTION afterword.add_vectors(of_stream bigint, by_model text, through bigint, batch jsonb)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtext('afterword.erasing'));
    UPDATE afterword.streams SET model = by_model, embedded = through
    WHERE number = of_stream AND owner = session_user AND audience = '';
    IF NOT FOUND THEN
        RAISE 'it belongs to another role' USING ERRCODE = 'AW001';
    END IF;
    INSERT INTO afterword.vectors
    SELECT e.subject, by_model, v.embedding
    FROM jsonb_array_elements(batch) given, jsonb_populate_record(NULL::afterword.vectors, given) v, afterword.events e
    WHERE e.stream = of_stream AND e.position = (given ->> 'position')::bigint AND e.payload IS NOT NULL
    ON CONFLICT DO NOTHING;
END $$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA afterword FROM PUBLIC;

-- Apart from the numbered steps, because pgvector may be installed at any time, or never.
DO $$
BEGIN
    CREATE EXTENSION IF NOT EXISTS vector;
    CREATE TABLE IF NOT EXISTS afterword.vectors (
        subject text NOT NULL,
        model text NOT NULL,
        embedding halfvec NOT NULL,
        PRIMARY KEY (subject, model)
    );
    ALTER TABLE afterword.vectors ALTER embedding SET STORAGE PLAIN;
EXCEPTION WHEN insufficient_privilege OR undefined_object OR undefined_file OR feature_not_supported THEN
    NULL;
END $$;

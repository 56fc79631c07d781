-- The group roles are made if this role may make them. An administrator can make them beforehand instead.
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['afterword_reader', 'afterword_member'] LOOP
        BEGIN
            EXECUTE format('CREATE ROLE %I NOLOGIN', name);
        EXCEPTION WHEN duplicate_object OR unique_violation OR insufficient_privilege THEN
            NULL;
        END;
        IF to_regrole(name) IS NOT NULL THEN
            EXECUTE format('GRANT USAGE ON SCHEMA afterword TO %I', name);
            EXECUTE format('GRANT SELECT ON ALL TABLES IN SCHEMA afterword TO %I', name);
        END IF;
    END LOOP;
    IF to_regrole('afterword_member') IS NOT NULL THEN
        GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA afterword TO afterword_member;
    END IF;
END $$;

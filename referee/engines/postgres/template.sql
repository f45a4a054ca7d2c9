-- What every database of the cluster starts from. An empty line ends a statement.

-- `reader` runs queries. A dump is loaded by a role that is dropped afterwards, and what it made
-- passes to `owner`, as whom no one can log in.
CREATE ROLE owner;
CREATE ROLE reader LOGIN;
ALTER ROLE reader SET default_transaction_read_only = on;
ALTER ROLE admin SET search_path = pg_catalog, pg_temp;
REVOKE ALL ON DATABASE postgres, template1 FROM PUBLIC;

-- The clock is the setting `sqlarena.clock`. The server finds a built-in function by its number
-- and ignores a new body, so each is renamed, and another takes its name. Those in quotes stand for
-- the keywords: see `clock.py`.
DO $$
DECLARE
    clock CONSTANT text := 'pg_catalog.current_setting(''sqlarena.clock'')::pg_catalog.timestamptz';
    name text;
    type text;
BEGIN
    FOREACH name IN ARRAY ARRAY['now', 'transaction_timestamp', 'statement_timestamp',
                                'clock_timestamp', 'timeofday', 'gen_random_uuid'] LOOP
        EXECUTE format('ALTER FUNCTION pg_catalog.%I() RENAME TO %I', name, 'pg_real_' || name);
    END LOOP;
    FOR name, type IN VALUES
        ('now', 'timestamptz'), ('transaction_timestamp', 'timestamptz'),
        ('statement_timestamp', 'timestamptz'), ('clock_timestamp', 'timestamptz'),
        ('current_timestamp', 'timestamptz'), ('localtimestamp', 'timestamp'),
        ('current_date', 'date'), ('current_time', 'timetz'), ('localtime', 'time')
    LOOP
        EXECUTE format('CREATE FUNCTION pg_catalog.%I() RETURNS %s STABLE RETURN %s::%2$s',
                       name, type, clock);
        IF name ~ '^(current_|local)time' THEN
            EXECUTE format('CREATE FUNCTION pg_catalog.%I(int) RETURNS %s STABLE
                            RETURN pg_catalog.%2$I(%s::%2$s, $1)', name, type, clock);
        END IF;
    END LOOP;
END $$;

CREATE FUNCTION pg_catalog.timeofday() RETURNS text STABLE
    RETURN to_char(now(), 'Dy Mon DD HH24:MI:SS.US YYYY TZ');

CREATE OR REPLACE FUNCTION pg_catalog.age(timestamp) RETURNS interval STABLE STRICT
    RETURN age(now()::date::timestamp, $1);

CREATE OR REPLACE FUNCTION pg_catalog.age(timestamptz) RETURNS interval STABLE STRICT
    RETURN age(now()::date::timestamptz, $1);

-- It follows random(), which is seeded before each query.
CREATE FUNCTION pg_catalog.gen_random_uuid() RETURNS uuid VOLATILE
    RETURN overlay(overlay(md5(random()::text) PLACING '4' FROM 13) PLACING '8' FROM 17)::uuid;

-- A function that changes anything must be declared volatile, so all of those are closed but for a
-- few, and a later release's new ones are too. So are the stable ones that show the server's state.
DO $$
DECLARE
    name text;
BEGIN
    FOR name IN
        SELECT oid::regprocedure FROM pg_proc
        WHERE pronamespace = 'pg_catalog'::regnamespace AND (
            provolatile = 'v'
                AND prorettype <> 'trigger'::regtype
                AND proname !~ '^(random|random_normal|setseed|gen_random_uuid|array_sample'
                    '|array_shuffle|nextval|currval|lastval|setval|plpgsql_.*)$'
            OR proname ~ '^(pg_real_|pg_stat_|pg_show_|pg_current_|pg_snapshot_|txid_|pg_backend_pid'
                '|pg_prepared_|pg_cursor|pg_postmaster_|pg_conf_|pg_timezone_|pg_get_replication_'
                '|pg_available_|pg_tablespace_|pg_identify_|pg_describe_|shobj_|mxid_age)'
            OR oid = 'age(xid)'::regprocedure)
    LOOP
        EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', name);
    END LOOP;
    -- The catalogues that all databases share would name the others.
    FOR name IN SELECT oid::regclass FROM pg_class WHERE relisshared AND relkind = 'r' LOOP
        EXECUTE format('REVOKE ALL ON %s FROM PUBLIC', name);
    END LOOP;
END $$;

VACUUM FREEZE;


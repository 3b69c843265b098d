-- Written by go test ./internal/storedtest -release 0.1.0. Do not edit.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA oxbow;
CREATE TYPE oxbow.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
CREATE FUNCTION oxbow.enqueue(name text, ref text, input jsonb, version integer DEFAULT NULL::integer, start_at timestamp with time zone DEFAULT NULL::timestamp with time zone, OUT id uuid, OUT created boolean, OUT error text) RETURNS record
    LANGUAGE plpgsql
    AS $$
DECLARE
    d "oxbow".definitions;
    bytes bytea := convert_to(enqueue.input::text, 'UTF8');
    size integer := length(bytes);
    stored bytea;
BEGIN
    created := false;
    SELECT * INTO d FROM "oxbow".definitions x
    WHERE x.name = enqueue.name AND (coalesce(enqueue.version, 0) = 0 OR x.version = enqueue.version)
    ORDER BY x.version DESC LIMIT 1;
    -- The limit is on compact JSON, so the spaces that jsonb adds outside strings do not count.
    IF size > d.max_input AND size <= 2 * d.max_input THEN
        size := size - regexp_count(regexp_replace(enqueue.input::text, E'"(?:[^"\\\\]|\\\\.)*"', '', 'g'), ' ');
    END IF;
    IF NOT FOUND THEN
        error := format('unknown saga %L (version %s); check the name, and start a worker that defines it once',
            enqueue.name, coalesce(enqueue.version::text, 'any'));
    ELSIF coalesce(enqueue.ref, '') = '' OR octet_length(convert_to(enqueue.ref, 'UTF8')) > d.max_ref
        OR enqueue.ref ~ '[\u0001-\u001f\u007f-\u009f\u2028\u2029]' THEN
        error := format('bad ref; use 1 to %s bytes of printable text', d.max_ref);
    ELSIF bytes IS NULL THEN
        error := 'the input is SQL NULL; pass a JSON value';
    ELSIF size > d.max_input THEN
        error := format('the input is %s bytes and the limit is %s; pass a reference to large data', size, d.max_input);
    ELSIF enqueue.start_at > now() + interval '100 years' THEN
        error := 'start_at is more than 100 years away; pass an earlier time';
    END IF;
    -- A second round is needed only if the saga that held the ref was pruned in between.
    WHILE error IS NULL AND id IS NULL LOOP
        SELECT saga_id INTO id FROM "oxbow".insert_sagas(
            ARRAY[d.name], ARRAY[d.version], ARRAY[enqueue.ref], ARRAY[bytes], ARRAY[enqueue.start_at],
            NULL, NULL, NULL, false, ARRAY[d.queue]);
        created := FOUND;
        EXIT WHEN created;
        SELECT s.id, s.input INTO id, stored FROM "oxbow".sagas s WHERE s.ref = enqueue.ref AND s.name = enqueue.name;
        BEGIN
            IF convert_from(stored, 'UTF8')::jsonb <> enqueue.input THEN
                error := 'conflict';
            END IF;
        EXCEPTION WHEN data_exception THEN
            -- jsonb cannot hold the stored value, so the two differ.
            error := 'conflict';
        END;
        error := error || format(': ref %L already names saga %s with other input; use a new ref', enqueue.ref, id);
    END LOOP;
    IF error IS NOT NULL THEN
        RAISE WARNING 'oxbow: %', error;
    END IF;
END
$$;
CREATE FUNCTION oxbow.enqueue_or_raise(name text, ref text, input jsonb, version integer DEFAULT NULL::integer, start_at timestamp with time zone DEFAULT NULL::timestamp with time zone) RETURNS uuid
    LANGUAGE plpgsql
    SET client_min_messages TO 'error'
    AS $$
DECLARE
    result record;
BEGIN
    SELECT * INTO result FROM "oxbow".enqueue(name, ref, input, version, start_at);
    IF result.error IS NOT NULL THEN
        RAISE EXCEPTION 'oxbow: %', result.error USING ERRCODE = 'invalid_parameter_value';
    END IF;
    RETURN result.id;
END
$$;
CREATE FUNCTION oxbow.insert_sagas(names text[], versions integer[], refs text[], inputs bytea[], starts timestamp with time zone[], traces text[], claimed_jobs bigint[], owner text, inputs_checked boolean, wake_queues text[]) RETURNS TABLE(n bigint, saga_id uuid, job_id bigint, inserted_at timestamp with time zone)
    LANGUAGE plpgsql
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
DECLARE
    t timestamptz := clock_timestamp();
    micros bigint := extract(epoch FROM t) * 1000000;
    wake text;
BEGIN
    FOREACH wake IN ARRAY coalesce(wake_queues, '{}') LOOP
        PERFORM pg_notify('oxbow.river_insert', json_build_object('queue', wake)::text);
    END LOOP;
    RETURN QUERY
    WITH asked AS MATERIALIZED (
        SELECT r.pos, "oxbow".new_id(micros + r.pos) AS id, r.name, r.version, r.ref, r.input, r.trace,
            greatest(r.start_at, t) AS start_at, r.job IS NOT NULL AS claimed,
            coalesce(r.job, nextval('"oxbow".river_job_id_seq')) AS job, d.queue, d.first_step, d.deadline
        FROM unnest(names, versions, refs, inputs, starts, traces, claimed_jobs)
            WITH ORDINALITY AS r (name, version, ref, input, start_at, trace, job, pos)
        -- A left join, so that a missing definition fails and is not taken for a repeat.
        LEFT JOIN LATERAL (
            SELECT * FROM "oxbow".definitions x WHERE x.name = r.name AND x.version = r.version LIMIT 1
        ) d ON true
    ), inserted AS (
        INSERT INTO "oxbow".sagas (id, created_at, start_at, first_job, version, checked, name, ref, trace, input)
        SELECT a.id, t, a.start_at, a.job, a.version, inputs_checked, a.name, a.ref, nullif(a.trace, ''), a.input
        -- One order everywhere, so that overlapping batches cannot deadlock.
        FROM asked a ORDER BY a.ref COLLATE "C", a.name COLLATE "C", a.pos
        ON CONFLICT (ref, name) DO NOTHING
        RETURNING id
    ), created AS MATERIALIZED (
        -- IS TRUE makes this a hashed lookup, whatever the planner takes the sizes to be.
        SELECT a.pos, a.id, a.name, a.version, a.start_at, a.claimed, a.job, a.queue, a.first_step, a.deadline
        FROM asked a WHERE (a.id IN (SELECT id FROM inserted)) IS TRUE
    ), summaries AS (
        INSERT INTO "oxbow".live (id, revision, since, wake_at, version, name, status, step, jobs)
        SELECT c.id, 0, c.start_at, c.start_at + c.deadline, c.version, c.name, 'running', c.first_step, ARRAY[c.job]
        FROM created c
    ), first_jobs AS (
        -- Priority 2 lets sagas already under way go first.
        INSERT INTO "oxbow".river_job (id, kind, args, queue, priority, scheduled_at, state, attempt, attempted_at, attempted_by)
        SELECT c.job, 'oxbow_step', jsonb_build_object('saga', c.id), c.queue, 2, c.start_at,
            (CASE WHEN c.claimed THEN 'running' WHEN c.start_at > t THEN 'scheduled' ELSE 'available' END)::"oxbow".river_job_state,
            c.claimed::integer, CASE WHEN c.claimed THEN t END, CASE WHEN c.claimed THEN ARRAY[owner] END
        FROM created c
    )
    SELECT c.pos, c.id, c.job, t FROM created c;
END
$$;
CREATE FUNCTION oxbow.new_id(micros bigint) RETURNS uuid
    LANGUAGE sql
    AS $$
    SELECT encode(
        int8send((micros / 1000) << 16 | 28672 | (micros % 1000 * 4096 / 1000)) || substr(uuid_send(gen_random_uuid()), 9),
        'hex')::uuid
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE oxbow.outbox_events (
    seq bigint NOT NULL,
    created_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    version integer NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL,
    topic text NOT NULL,
    saga_id text NOT NULL,
    step_key text NOT NULL,
    headers json,
    payload text NOT NULL,
    CONSTRAINT outbox_events_key_check CHECK ((key <> ''::text))
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE FUNCTION oxbow.outbox_next(after text, upto text, max_keys integer, max_events integer, max_bytes integer) RETURNS SETOF oxbow.outbox_events
    LANGUAGE sql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
    WITH RECURSIVE hop (key) AS (
        (SELECT e.key FROM "oxbow".outbox_events e WHERE e.key > after AND e.key <= upto ORDER BY e.key LIMIT 1)
        UNION ALL
        SELECT (SELECT e.key FROM "oxbow".outbox_events e WHERE e.key > hop.key AND e.key <= upto ORDER BY e.key LIMIT 1)
        FROM hop WHERE hop.key IS NOT NULL
    ), free AS (
        SELECT key FROM hop
        WHERE key IS NOT NULL AND (SELECT true FROM "oxbow".outbox_held h WHERE h.key = hop.key) IS NULL
        LIMIT max_keys
    )
    SELECT seq, created_at, version, key, id, topic, saga_id, step_key, headers, payload
    FROM (
        SELECT e.*, sum(octet_length(e.payload)) OVER (ORDER BY e.key, e.seq ROWS UNBOUNDED PRECEDING) - octet_length(e.payload) AS bytes_before
        FROM free, LATERAL (
            SELECT * FROM "oxbow".outbox_events e WHERE e.key = free.key ORDER BY e.seq
            LIMIT (SELECT greatest(1, max_events / greatest(1, count(*))) FROM free)
        ) e
    ) found
    WHERE bytes_before < max_bytes
    ORDER BY key, seq
$$;
CREATE FUNCTION oxbow.outbox_record(sent_keys text[], sent_seqs bigint[], failures json) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    f record;
BEGIN
    DELETE FROM "oxbow".outbox_events WHERE ctid = ANY (ARRAY(
        SELECT (SELECT e.ctid FROM "oxbow".outbox_events e WHERE e.key = s.key AND e.seq = s.seq)
        FROM unnest(sent_keys, sent_seqs) s (key, seq)));
    DELETE FROM "oxbow".outbox_held WHERE seq = ANY (sent_seqs);
    FOR f IN
        SELECT * FROM json_to_recordset(failures)
            AS (key text, seq bigint, attempts integer, strikes integer, wait_seconds float8, error text)
    LOOP
        IF f.attempts > 1 THEN
            UPDATE "oxbow".outbox_held
            SET attempts = f.attempts, strikes = f.strikes, failed_at = now(), last_error = f.error,
                retry_at = now() + make_interval(secs => f.wait_seconds)
            WHERE seq = f.seq AND attempts < f.attempts;
        ELSE
            INSERT INTO "oxbow".outbox_held
            SELECT e.*, f.attempts, f.strikes, now(), now() + make_interval(secs => f.wait_seconds), f.error
            FROM "oxbow".outbox_events e WHERE e.key = f.key AND e.seq = f.seq
            ON CONFLICT DO NOTHING;
            IF FOUND THEN
                DELETE FROM "oxbow".outbox_events WHERE key = f.key AND seq = f.seq;
            END IF;
        END IF;
    END LOOP;
END $$;
CREATE FUNCTION oxbow.outbox_write(keys text[], ids text[], topics text[], versions integer[], saga_ids text[], step_keys text[], all_headers text[], payloads text[]) RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    turns tid[];
BEGIN
    WITH taken AS (
        INSERT INTO "oxbow".outbox_turns
        SELECT DISTINCT k COLLATE "C" FROM unnest(keys) k ORDER BY 1
        RETURNING ctid AS place
    )
    SELECT array_agg(place) INTO turns FROM taken;
    DELETE FROM "oxbow".outbox_turns WHERE ctid = ANY (turns);
    INSERT INTO "oxbow".outbox_events (key, id, topic, version, saga_id, step_key, headers, payload)
    SELECT e.key, e.id, e.topic, e.version, e.saga_id, e.step_key, nullif(e.headers, '')::json, e.payload
    FROM unnest(keys, ids, topics, versions, saga_ids, step_keys, all_headers, payloads)
        WITH ORDINALITY e (key, id, topic, version, saga_id, step_key, headers, payload, n)
    ORDER BY e.n;
END $$;
CREATE FUNCTION oxbow.river_job_state_in_bitmask(bitmask bit, state oxbow.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
CREATE TABLE oxbow.alerts (
    id bigint NOT NULL,
    kind text NOT NULL,
    saga_id uuid,
    name text NOT NULL,
    version integer NOT NULL,
    step text DEFAULT ''::text NOT NULL,
    code text DEFAULT ''::text NOT NULL,
    message text DEFAULT ''::text NOT NULL,
    raised_at timestamp with time zone DEFAULT now() NOT NULL,
    cleared_at timestamp with time zone,
    notice uuid
);
ALTER TABLE oxbow.alerts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME oxbow.alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE oxbow.audit (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    actor text NOT NULL,
    via text NOT NULL,
    action text NOT NULL,
    saga_id uuid,
    subject text DEFAULT ''::text NOT NULL,
    reason text DEFAULT ''::text NOT NULL
);
ALTER TABLE oxbow.audit ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME oxbow.audit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE oxbow.bulk_items (
    bulk_id bigint NOT NULL,
    saga_id uuid NOT NULL,
    revision bigint NOT NULL,
    taken_until timestamp with time zone,
    result text,
    message text
);
CREATE TABLE oxbow.bulks (
    id bigint NOT NULL,
    state text DEFAULT 'previewed'::text NOT NULL,
    action text NOT NULL,
    scope text NOT NULL,
    actor text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    output bytea,
    rate double precision DEFAULT 0 NOT NULL,
    total integer DEFAULT 0 NOT NULL,
    done integer DEFAULT 0 NOT NULL,
    stale integer DEFAULT 0 NOT NULL,
    needs_force integer DEFAULT 0 NOT NULL,
    refused integer DEFAULT 0 NOT NULL,
    stopped_by text DEFAULT ''::text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    started_at timestamp with time zone,
    ended_at timestamp with time zone,
    next_at timestamp with time zone
)
WITH (fillfactor='50');
ALTER TABLE oxbow.bulks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME oxbow.bulks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE oxbow.definitions (
    name text NOT NULL,
    version integer NOT NULL,
    plan text NOT NULL,
    queue text NOT NULL,
    first_step text NOT NULL,
    deadline interval,
    max_input integer NOT NULL,
    max_ref integer NOT NULL,
    registered_at timestamp with time zone DEFAULT now() NOT NULL,
    served_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE oxbow.duties (
    name text NOT NULL,
    due_at timestamp with time zone NOT NULL
);
CREATE TABLE oxbow.ended (
    id uuid NOT NULL,
    revision bigint NOT NULL,
    ended_at timestamp with time zone NOT NULL,
    version integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    step text NOT NULL COLLATE pg_catalog."C",
    code text COLLATE pg_catalog."C",
    message text
)
WITH (autovacuum_vacuum_scale_factor='0.05', autovacuum_vacuum_cost_limit='5000');
CREATE TABLE oxbow.fences (
    kept_from timestamp with time zone NOT NULL,
    token bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE oxbow.history (
    saga_id uuid NOT NULL,
    revision bigint NOT NULL,
    change text NOT NULL,
    output bytea
)
WITH (autovacuum_vacuum_scale_factor='0.05', autovacuum_vacuum_cost_limit='5000');
CREATE TABLE oxbow.live (
    id uuid NOT NULL,
    revision bigint NOT NULL,
    since timestamp with time zone NOT NULL,
    wake_at timestamp with time zone,
    version integer NOT NULL,
    waiting boolean DEFAULT false NOT NULL,
    retrying boolean DEFAULT false NOT NULL,
    overdue boolean DEFAULT false NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    step text NOT NULL COLLATE pg_catalog."C",
    jobs bigint[] NOT NULL,
    code text COLLATE pg_catalog."C",
    message text
)
WITH (fillfactor='45', autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE SEQUENCE oxbow.lock_tickets
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE oxbow.locks (
    key text NOT NULL COLLATE pg_catalog."C",
    ticket bigint NOT NULL,
    saga_id uuid NOT NULL,
    requested_at timestamp with time zone DEFAULT now() NOT NULL,
    expires_at timestamp with time zone
);
CREATE TABLE oxbow.notes (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    subject text NOT NULL COLLATE pg_catalog."C",
    saga_id uuid,
    actor text NOT NULL,
    owner text,
    text text NOT NULL
);
ALTER TABLE oxbow.notes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME oxbow.notes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE oxbow.notices (
    id uuid NOT NULL,
    alert_id bigint NOT NULL,
    kind text NOT NULL,
    saga_id uuid,
    name text NOT NULL,
    version integer NOT NULL,
    step text NOT NULL,
    code text NOT NULL,
    message text NOT NULL,
    folded boolean NOT NULL,
    size integer DEFAULT 0 NOT NULL,
    raised_at timestamp with time zone NOT NULL,
    opens_at timestamp with time zone NOT NULL,
    cleared_at timestamp with time zone,
    told integer DEFAULT 0 NOT NULL,
    told_at timestamp with time zone,
    due_at timestamp with time zone,
    epoch bigint DEFAULT 0 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    tried_since timestamp with time zone
);
CREATE TABLE oxbow.outbox_decisions (
    number bigint NOT NULL,
    decided_at timestamp with time zone DEFAULT now() NOT NULL,
    action text NOT NULL,
    actor text NOT NULL,
    reason text NOT NULL,
    events bigint NOT NULL,
    event_id text NOT NULL,
    discarded json
);
ALTER TABLE oxbow.outbox_decisions ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME oxbow.outbox_decisions_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE oxbow.outbox_events ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME oxbow.outbox_events_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE oxbow.outbox_held (
    seq bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    version integer NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL,
    topic text NOT NULL,
    saga_id text NOT NULL,
    step_key text NOT NULL,
    headers json,
    payload text NOT NULL,
    attempts integer NOT NULL,
    strikes integer NOT NULL,
    failed_at timestamp with time zone NOT NULL,
    retry_at timestamp with time zone,
    last_error text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.02', vacuum_truncate='false');
CREATE TABLE oxbow.outbox_lease (
    one boolean DEFAULT true NOT NULL,
    holder text NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    CONSTRAINT outbox_lease_one_check CHECK (one)
);
CREATE UNLOGGED TABLE oxbow.outbox_turns (
    key text NOT NULL COLLATE pg_catalog."C"
)
WITH (autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE TABLE oxbow.oxbow_migrations (
    line text NOT NULL,
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE oxbow.processed_requests (
    kept_from timestamp with time zone NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL,
    fingerprint bytea,
    reply bytea,
    verdict bytea
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_cost_limit='5000');
CREATE TABLE oxbow.purge_horizon (
    only_row boolean DEFAULT true NOT NULL,
    purged_to timestamp with time zone NOT NULL,
    CONSTRAINT purge_horizon_only_row_check CHECK (only_row)
);
CREATE TABLE oxbow.river_job (
    id bigint NOT NULL,
    state oxbow.river_job_state DEFAULT 'available'::oxbow.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::oxbow.river_job_state, 'completed'::oxbow.river_job_state, 'discarded'::oxbow.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::oxbow.river_job_state, 'completed'::oxbow.river_job_state, 'discarded'::oxbow.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
)
WITH (autovacuum_vacuum_scale_factor='0.02', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE SEQUENCE oxbow.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE oxbow.river_job_id_seq OWNED BY oxbow.river_job.id;
CREATE UNLOGGED TABLE oxbow.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE oxbow.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE oxbow.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE oxbow.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE oxbow.river_notification_id_seq OWNED BY oxbow.river_notification.id;
CREATE TABLE oxbow.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
CREATE TABLE oxbow.sagas (
    id uuid NOT NULL,
    created_at timestamp with time zone NOT NULL,
    start_at timestamp with time zone NOT NULL,
    first_job bigint NOT NULL,
    version integer NOT NULL,
    checked boolean NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    ref text NOT NULL COLLATE pg_catalog."C",
    trace text,
    input bytea NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05', autovacuum_vacuum_cost_limit='5000');
CREATE TABLE oxbow.services (
    name text NOT NULL COLLATE pg_catalog."C",
    state jsonb DEFAULT '{}'::jsonb NOT NULL,
    underway bigint[] DEFAULT '{}'::bigint[] NOT NULL
)
WITH (fillfactor='20');
CREATE TABLE oxbow.signals (
    saga_id uuid NOT NULL,
    step text NOT NULL,
    payload bytea,
    sender text DEFAULT ''::text NOT NULL,
    job bigint,
    created_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE oxbow.tally_buckets (
    width interval NOT NULL,
    at timestamp with time zone NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    step text NOT NULL COLLATE pg_catalog."C",
    bin integer NOT NULL,
    sagas bigint NOT NULL
)
WITH (fillfactor='70');
CREATE TABLE oxbow.tally_log (
    ended_at timestamp with time zone NOT NULL,
    seconds real NOT NULL,
    version integer NOT NULL,
    delta integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    step text NOT NULL COLLATE pg_catalog."C"
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='10000', autovacuum_vacuum_cost_delay='0');
CREATE TABLE oxbow.tally_totals (
    name text NOT NULL COLLATE pg_catalog."C",
    version integer NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    step text NOT NULL COLLATE pg_catalog."C",
    sagas bigint NOT NULL,
    ended_by timestamp with time zone NOT NULL
)
WITH (fillfactor='50');
CREATE TABLE oxbow.workers (
    id text NOT NULL,
    host text NOT NULL,
    queues text[] NOT NULL,
    running integer DEFAULT 0 NOT NULL,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    beat_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE ONLY oxbow.river_job ALTER COLUMN id SET DEFAULT nextval('oxbow.river_job_id_seq'::regclass);
ALTER TABLE ONLY oxbow.river_notification ALTER COLUMN id SET DEFAULT nextval('oxbow.river_notification_id_seq'::regclass);
INSERT INTO oxbow.alerts OVERRIDING SYSTEM VALUE VALUES (1, 'stuck', '01a2d64c-dd9c-707a-8717-0001109b5a85', 'once', 1, 'ship', 'out_of_attempts', 'gave up after attempt 1: connection refused', '2027-01-02 12:08:11.461583+00', '2027-01-02 12:08:11.467663+00', 'f5d560ac-adca-43d8-a000-96d50ce35df8');
INSERT INTO oxbow.alerts OVERRIDING SYSTEM VALUE VALUES (2, 'contradicted', '01a2d64c-ddce-7b9d-97c0-5f26ee5a7eda', 'order', 1, 'capture', 'failed', 'it was settled as done, and is now reported refused: refused', '2027-01-02 12:08:11.52272+00', NULL, '55ee75dd-7da5-42ef-a6bc-09e55ace5a8f');
INSERT INTO oxbow.alerts OVERRIDING SYSTEM VALUE VALUES (3, 'stuck', '01a2d64c-de7c-773b-b5b6-109379537077', 'once', 1, 'capture', 'in_doubt', 'gave up after attempt 1: no reply', '2027-01-02 12:08:11.655194+00', '2027-01-02 12:08:11.67032+00', '0da36aa4-ca37-489f-9a7b-89bcb80e60ee');
INSERT INTO oxbow.alerts OVERRIDING SYSTEM VALUE VALUES (4, 'stuck', '01a2d64c-de9c-7010-8f42-092f668811ff', 'once', 1, 'capture', 'in_doubt', 'gave up after attempt 1: no reply', '2027-01-02 12:08:11.695514+00', NULL, '4a2b3d17-264b-4c61-ba36-42a22e965717');
INSERT INTO oxbow.alerts OVERRIDING SYSTEM VALUE VALUES (5, 'stuck', '01a2d64c-dea1-7fa1-960f-5604477264d8', 'forgetful', 1, 'capture', 'key_expired', 'the call is in doubt and was first sent over 1ms ago, so the service may have forgotten its key', '2027-01-02 12:08:11.699663+00', NULL, '1fa2b022-688e-43e1-bece-f5b4a574b3d1');
INSERT INTO oxbow.alerts OVERRIDING SYSTEM VALUE VALUES (6, 'stuck', '01a2d64c-de9d-7f3f-8e37-4bfabb7ff87e', 'once', 1, 'ship', 'out_of_attempts', 'gave up after attempt 1: connection refused', '2027-01-02 12:08:11.703274+00', NULL, '886dab70-6889-4e9d-83e1-7ec3488555d6');
INSERT INTO oxbow.alerts OVERRIDING SYSTEM VALUE VALUES (7, 'stuck', '01a2d64c-deae-789b-8ed0-08ab3a4fe2a2', 'unreviewed', 1, 'approve', 'expired', 'no signal came within 1ms', '2027-01-02 12:08:11.709314+00', NULL, '4cbcfa35-2a53-43e0-a4e1-6fc7d2e59e68');
INSERT INTO oxbow.alerts OVERRIDING SYSTEM VALUE VALUES (8, 'stuck', '01a2d64c-dea0-7a3d-ac1a-38a2d8f5b145', 'hasty', 1, 'ship', 'out_of_time', 'its deadline passed: connection refused', '2027-01-02 12:08:11.713635+00', NULL, '171768f4-3fa8-4855-bdee-ea7a26e16e93');
INSERT INTO oxbow.alerts OVERRIDING SYSTEM VALUE VALUES (9, 'stuck', '01a2d64c-dea7-7d89-9a24-a3e082c615d8', 'order', 1, 'authorize', 'undo_refused', 'refused', '2027-01-02 12:08:11.713635+00', NULL, 'eea6329c-0a27-4877-86d8-b9ce0e827cb1');
INSERT INTO oxbow.alerts OVERRIDING SYSTEM VALUE VALUES (10, 'stuck', '01a2d64c-deb1-7ab8-9d1a-d68c910157ad', 'reviewed', 1, 'approve', 'rejected', 'turned down', '2027-01-02 12:08:11.718858+00', NULL, '733c90c9-0096-487f-a740-ff2e5dd51c4c');
INSERT INTO oxbow.alerts OVERRIDING SYSTEM VALUE VALUES (11, 'stuck', '01a2d64c-dec7-713b-9e28-b72fa63f9890', 'once', 1, 'reserve', 'broken', 'the input does not fit the saga: the value is a number that does not fit; use a string; cancel the saga and enqueue it again under a new ref', '2027-01-02 12:08:11.726415+00', NULL, '69af95cb-c889-48e8-b56a-3694f7336844');
INSERT INTO oxbow.alerts OVERRIDING SYSTEM VALUE VALUES (13, 'stuck', '01a2d64c-deda-7ed9-9455-52fd32fcdb73', 'once', 1, 'ship', 'out_of_attempts', 'gave up after attempt 1: connection refused', '2027-01-02 12:08:11.741242+00', NULL, '41166d5f-5c65-4de6-8ff8-b69bb4e3018b');
INSERT INTO oxbow.alerts OVERRIDING SYSTEM VALUE VALUES (12, 'stuck', '01a2d64c-decc-772f-a487-51915150c62a', 'once', 1, 'ship', 'out_of_attempts', 'gave up after attempt 1: connection refused', '2027-01-02 12:08:11.72828+00', '2027-01-02 12:08:11.927579+00', '6434d329-936d-4f0b-90c3-e32e47476774');
INSERT INTO oxbow.audit OVERRIDING SYSTEM VALUE VALUES (1, '2027-01-02 12:08:11.362172+00', 'operator', 'test', 'pause_service', NULL, 'carrier', 'maintenance');
INSERT INTO oxbow.audit OVERRIDING SYSTEM VALUE VALUES (2, '2027-01-02 12:08:11.467663+00', 'operator', 'test', 'abandon', '01a2d64c-dd9c-707a-8717-0001109b5a85', '', 'checked with the service');
INSERT INTO oxbow.audit OVERRIDING SYSTEM VALUE VALUES (3, '2027-01-02 12:08:11.52272+00', 'operator', 'test', 'settle', '01a2d64c-ddce-7b9d-97c0-5f26ee5a7eda', 'capture', 'failed');
INSERT INTO oxbow.audit OVERRIDING SYSTEM VALUE VALUES (4, '2027-01-02 12:08:11.536098+00', 'operator', 'test', 'enqueue', '01a2d64c-de10-736c-8ea0-6511242713dc', 'order later start', '');
INSERT INTO oxbow.audit OVERRIDING SYSTEM VALUE VALUES (5, '2027-01-02 12:08:11.572833+00', 'operator', 'test', 'signal', '01a2d64c-de1e-7deb-856c-075bff50ab75', 'approve', '');
INSERT INTO oxbow.audit OVERRIDING SYSTEM VALUE VALUES (6, '2027-01-02 12:08:11.64322+00', 'operator', 'test', 'cancel', '01a2d64c-de5a-7876-9c20-f9e2b4ae7551', '', 'no longer wanted');
INSERT INTO oxbow.audit OVERRIDING SYSTEM VALUE VALUES (7, '2027-01-02 12:08:11.67032+00', 'operator', 'test', 'mark_not_done', '01a2d64c-de7c-773b-b5b6-109379537077', 'capture', 'checked with the service');
INSERT INTO oxbow.audit OVERRIDING SYSTEM VALUE VALUES (8, '2027-01-02 12:08:11.716802+00', 'operator', 'test', 'signal', '01a2d64c-deb1-7ab8-9d1a-d68c910157ad', 'approve', '');
INSERT INTO oxbow.audit OVERRIDING SYSTEM VALUE VALUES (9, '2027-01-02 12:08:11.753017+00', 'operator', 'test', 'start_bulk', NULL, 'bulk 1: abandon on 2 (a selection)', 'shipped by hand');
INSERT INTO oxbow.audit OVERRIDING SYSTEM VALUE VALUES (10, '2027-01-02 12:08:11.927579+00', 'operator', 'bulk 1', 'abandon', '01a2d64c-decc-772f-a487-51915150c62a', '', 'shipped by hand');
INSERT INTO oxbow.audit OVERRIDING SYSTEM VALUE VALUES (11, '2027-01-02 12:08:12.006619+00', 'operator', 'test', 'assign', '01a2d64c-de9c-7010-8f42-092f668811ff', '', 'payments team owns it');
INSERT INTO oxbow.audit OVERRIDING SYSTEM VALUE VALUES (12, '2027-01-02 12:08:12.007436+00', 'operator', 'test', 'note', '01a2d64c-de9c-7010-8f42-092f668811ff', '', 'asked the provider');
INSERT INTO oxbow.bulk_items VALUES (1, '01a2d64c-deda-7ed9-9455-52fd32fcdb73', 3, NULL, NULL, NULL);
INSERT INTO oxbow.bulk_items VALUES (1, '01a2d64c-decc-772f-a487-51915150c62a', 3, '2027-01-02 12:08:21.91519+00', 'done', '');
INSERT INTO oxbow.bulks OVERRIDING SYSTEM VALUE VALUES (1, 'running', 'abandon', 'a selection', 'operator', 'shipped by hand', NULL, 0.1, 2, 1, 0, 0, 0, '', '2027-01-02 12:08:11.749871+00', '2027-01-02 12:08:11.753017+00', NULL, '2027-01-02 12:08:21.81519+00');
INSERT INTO oxbow.definitions VALUES ('unserved', 1, '{"name":"unserved","version":1,"input":{"type":"string"},"nodes":[{"kind":"pivot","name":"capture","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}]}', 'sunserved-v1-17d50adca8e1', 'capture', NULL, 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.356649+00');
INSERT INTO oxbow.definitions VALUES ('approved', 1, '{"name":"approved","version":1,"input":{"type":"string"},"nodes":[{"kind":"compensatable","name":"authorize","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_retry":{"max_attempts":20,"initial":500000000,"max":300000000000}},{"kind":"await","name":"approve","output":{"type":"boolean"},"timeout":30000000000,"key_ttl":82800000000000,"within":3122064000000000000,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}},{"kind":"pivot","name":"capture","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}]}', 'sapproved-v1-2687f86ed678', 'authorize', NULL, 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.43025+00');
INSERT INTO oxbow.definitions VALUES ('branched', 1, '{"name":"branched","version":1,"input":{"type":"string"},"nodes":[{"kind":"parallel","nodes":[{"kind":"compensatable","name":"flight","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_retry":{"max_attempts":20,"initial":500000000,"max":300000000000}},{"kind":"compensatable","name":"hotel","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_retry":{"max_attempts":20,"initial":500000000,"max":300000000000}},{"kind":"compensatable","name":"car","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}]},{"kind":"pivot","name":"capture","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}]}', 'sbranched-v1-fcd4f4a11eb3', 'flight', NULL, 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.43025+00');
INSERT INTO oxbow.definitions VALUES ('delayed', 1, '{"name":"delayed","version":1,"input":{"type":"string"},"nodes":[{"kind":"compensatable","name":"reserve","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_by_key":true},{"kind":"pivot","name":"capture","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"delay":10000000000,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}]}', 'sdelayed-v1-16d79713fa05', 'reserve', NULL, 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.43025+00');
INSERT INTO oxbow.definitions VALUES ('forgetful', 1, '{"name":"forgetful","version":1,"input":{"type":"string"},"nodes":[{"kind":"pivot","name":"capture","output":{"type":"string"},"timeout":30000000000,"key_ttl":1000000,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}]}', 'sforgetful-v1-43a9a399c9a5', 'capture', NULL, 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.43025+00');
INSERT INTO oxbow.definitions VALUES ('expiring', 1, '{"name":"expiring","version":1,"input":{"type":"string"},"nodes":[{"kind":"compensatable","name":"reserve","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_by_key":true},{"kind":"await","name":"approve","output":{"type":"boolean"},"timeout":30000000000,"key_ttl":82800000000000,"within":10000000000,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}},{"kind":"pivot","name":"capture","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}]}', 'sexpiring-v1-1817073d95f4', 'reserve', NULL, 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.43025+00');
INSERT INTO oxbow.definitions VALUES ('fanned', 1, '{"name":"fanned","version":1,"input":{"type":"string"},"nodes":[{"kind":"for_each","name":"tickets","nodes":[{"kind":"compensatable","name":"ticket","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}],"output":{"type":"list","elem":{"type":"string"}},"timeout":30000000000,"key_ttl":82800000000000,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"concurrency":1},{"kind":"pivot","name":"capture","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}]}', 'sfanned-v1-5179ffa71ca9', 'tickets', NULL, 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.43025+00');
INSERT INTO oxbow.definitions VALUES ('hasty', 1, '{"name":"hasty","version":1,"input":{"type":"string"},"nodes":[{"kind":"pivot","name":"capture","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}},{"kind":"retriable","name":"ship","output":{"type":"string"},"timeout":30000000000,"deadline":1000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}]}', 'shasty-v1-e0963cbca298', 'capture', NULL, 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.43025+00');
INSERT INTO oxbow.definitions VALUES ('locked', 1, '{"name":"locked","version":1,"input":{"type":"string"},"nodes":[{"kind":"compensatable","name":"reserve","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_by_key":true},{"kind":"await","name":"approve","output":{"type":"boolean"},"timeout":30000000000,"key_ttl":82800000000000,"within":3122064000000000000,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}],"lock_ttl":3122064000000000000}', 'slocked-v1-14493f5f5470', 'reserve', NULL, 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.43025+00');
INSERT INTO oxbow.definitions VALUES ('once', 1, '{"name":"once","version":1,"input":{"type":"string"},"nodes":[{"kind":"compensatable","name":"reserve","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_by_key":true},{"kind":"pivot","name":"capture","output":{"type":"string"},"timeout":10000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":1,"initial":500000000,"max":300000000000}},{"kind":"retriable","name":"ship","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":1,"initial":500000000,"max":300000000000}}]}', 'sonce-v1-200651a8b2d5', 'reserve', NULL, 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.43025+00');
INSERT INTO oxbow.definitions VALUES ('order', 1, '{"name":"order","version":1,"input":{"type":"string"},"nodes":[{"kind":"compensatable","name":"reserve","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_by_key":true},{"kind":"compensatable","name":"authorize","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_retry":{"max_attempts":20,"initial":500000000,"max":300000000000}},{"kind":"pivot","name":"capture","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}},{"kind":"retriable","name":"ship","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}],"finally":{"kind":"retriable","name":"finally","timeout":30000000000,"key_ttl":82800000000000,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}}', 'sorder-v1-3eeb7e96e59c', 'reserve', NULL, 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.43025+00');
INSERT INTO oxbow.definitions VALUES ('reviewed', 1, '{"name":"reviewed","version":1,"input":{"type":"string"},"nodes":[{"kind":"pivot","name":"capture","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}},{"kind":"await","name":"approve","output":{"type":"boolean"},"timeout":30000000000,"key_ttl":82800000000000,"within":3122064000000000000,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}},{"kind":"retriable","name":"ship","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}]}', 'sreviewed-v1-e4f934f321eb', 'capture', NULL, 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.43025+00');
INSERT INTO oxbow.definitions VALUES ('shipped', 1, '{"name":"shipped","version":1,"input":{"type":"string"},"nodes":[{"kind":"pivot","name":"capture","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}},{"kind":"retriable","name":"ship","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"service":"carrier"}]}', 'sshipped-v1-698310fadbfa', 'capture', NULL, 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.43025+00');
INSERT INTO oxbow.definitions VALUES ('timed', 1, '{"name":"timed","version":1,"input":{"type":"string"},"nodes":[{"kind":"compensatable","name":"reserve","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_retry":{"max_attempts":20,"initial":500000000,"max":300000000000},"undo_by_key":true},{"kind":"pivot","name":"capture","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}},{"kind":"retriable","name":"ship","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}],"deadline":10000000000}', 'stimed-v1-2fa598562b74', 'reserve', '00:00:10', 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.43025+00');
INSERT INTO oxbow.definitions VALUES ('unreviewed', 1, '{"name":"unreviewed","version":1,"input":{"type":"string"},"nodes":[{"kind":"pivot","name":"capture","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}},{"kind":"await","name":"approve","output":{"type":"boolean"},"timeout":30000000000,"key_ttl":82800000000000,"within":1000000,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}},{"kind":"retriable","name":"ship","output":{"type":"string"},"timeout":30000000000,"key_ttl":9223372036854775807,"retry":{"max_attempts":20,"initial":500000000,"max":300000000000}}]}', 'sunreviewed-v1-43100289640d', 'capture', NULL, 1048576, 255, '2027-01-02 12:08:11.356649+00', '2027-01-02 12:08:11.43025+00');
INSERT INTO oxbow.duties VALUES ('sweep', '2027-01-02 12:08:31.407878+00');
INSERT INTO oxbow.duties VALUES ('console', '2027-01-02 12:09:11.414663+00');
INSERT INTO oxbow.ended VALUES ('01a2d64c-dd93-76b4-981e-fb1c93751502', 5, '2027-01-02 12:08:11.447657+00', 1, 'order', 'completed', '', NULL, NULL);
INSERT INTO oxbow.ended VALUES ('01a2d64c-dd9c-707a-8717-0001109b5a85', 4, '2027-01-02 12:08:11.467663+00', 1, 'once', 'abandoned', 'ship', 'abandoned', 'checked with the service');
INSERT INTO oxbow.ended VALUES ('01a2d64c-dd99-7d26-9632-9cb4f53be607', 6, '2027-01-02 12:08:11.48732+00', 1, 'order', 'compensated', 'capture', 'refused', 'refused');
INSERT INTO oxbow.ended VALUES ('01a2d64c-ddce-7b9d-97c0-5f26ee5a7eda', 6, '2027-01-02 12:08:11.499999+00', 1, 'order', 'completed', '', NULL, NULL);
INSERT INTO oxbow.ended VALUES ('01a2d64c-decc-772f-a487-51915150c62a', 4, '2027-01-02 12:08:11.927579+00', 1, 'once', 'abandoned', 'ship', 'abandoned', 'shipped by hand');
INSERT INTO oxbow.fences VALUES ('2125-12-09 12:08:11.577968+00', 1, 'account');
INSERT INTO oxbow.history VALUES ('01a2d64c-dd93-76b4-981e-fb1c93751502', 1, '{"at":1798891691429266,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691428703}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691419147},{"id":"authorize","phase":"active","job":4,"op":"do","due":1798891691429266,"since":1798891691429266}],"output_of":"reserve"}', '\x2272657365727665206f6620636f6d706c6574656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-dd93-76b4-981e-fb1c93751502', 2, '{"at":1798891691431736,"entries":[{"kind":"call","step":"authorize","op":"do","outcome":"done","attempt":1,"started":1798891691431676}],"head":{"top":"authorize"},"records":[{"id":"authorize","phase":"done","undo":"owed","below":"reserve","turn":1,"attempts":1,"sent":1798891691429266},{"id":"capture","phase":"active","job":5,"op":"do","due":1798891691431736,"since":1798891691431736}],"output_of":"authorize"}', '\x22617574686f72697a65206f6620636f6d706c6574656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-dd9c-707a-8717-0001109b5a85', 1, '{"at":1798891691432277,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691430067}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691425041},{"id":"capture","phase":"active","job":6,"op":"do","due":1798891691432277,"since":1798891691432277}],"output_of":"reserve"}', '\x2272657365727665206f66206162616e646f6e656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-dd93-76b4-981e-fb1c93751502', 3, '{"at":1798891691434433,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"done","attempt":1,"started":1798891691434338}],"head":{"past_pivot":true,"top":"authorize"},"records":[{"id":"capture","phase":"done","turn":1,"attempts":1,"sent":1798891691431736},{"id":"ship","phase":"active","job":7,"op":"do","due":1798891691434433,"since":1798891691434433}],"output_of":"capture"}', '\x2263617074757265206f6620636f6d706c6574656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-dd93-76b4-981e-fb1c93751502', 4, '{"at":1798891691439729,"entries":[{"kind":"call","step":"ship","op":"do","outcome":"done","attempt":1,"started":1798891691439666}],"head":{"past_pivot":true,"top":"authorize","ending":"completed"},"records":[{"id":"ship","phase":"done","turn":1,"attempts":1,"sent":1798891691434433},{"id":"finally","phase":"active","job":8,"op":"do","due":1798891691439729,"since":1798891691439729}],"output_of":"ship"}', '\x2273686970206f6620636f6d706c6574656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-dd9c-707a-8717-0001109b5a85', 2, '{"at":1798891691439904,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"done","attempt":1,"started":1798891691439866}],"head":{"past_pivot":true,"top":"reserve"},"records":[{"id":"capture","phase":"done","turn":1,"attempts":1,"sent":1798891691432277},{"id":"ship","phase":"active","job":9,"op":"do","due":1798891691439904,"since":1798891691439904}],"output_of":"capture"}', '\x2263617074757265206f66206162616e646f6e656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-dd93-76b4-981e-fb1c93751502', 5, '{"at":1798891691442466,"entries":[{"kind":"call","step":"finally","op":"do","outcome":"done","attempt":1,"started":1798891691442280},{"kind":"ended","code":"completed"}],"head":{"past_pivot":true,"top":"authorize","ending":"completed","ended_at":1798891691442466},"records":[{"id":"finally","phase":"done","turn":1,"attempts":1,"sent":1798891691439729}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-dd9c-707a-8717-0001109b5a85', 3, '{"at":1798891691447068,"entries":[{"kind":"call","step":"ship","op":"do","outcome":"no_effect","attempt":1,"started":1798891691440496,"message":"connection refused"},{"kind":"stuck","step":"ship","code":"out_of_attempts","message":"gave up after attempt 1: connection refused"}],"records":[{"id":"ship","phase":"active","op":"do","turn":1,"stuck":{"step":"ship","code":"out_of_attempts","message":"gave up after attempt 1: connection refused"},"stuck_at":1798891691447068,"since":1798891691439904,"attempts":1,"spent":1,"began":1798891691440496,"error":"connection refused"}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-dd99-7d26-9632-9cb4f53be607', 1, '{"at":1798891691450775,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691431056}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691419147},{"id":"authorize","phase":"active","job":10,"op":"do","due":1798891691450775,"since":1798891691450775}],"output_of":"reserve"}', '\x2272657365727665206f6620636f6d70656e736174656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-dd9c-707a-8717-0001109b5a85', 4, '{"at":1798891691466554,"entries":[{"kind":"resolved","code":"abandon","message":"checked with the service","actor":"operator"},{"kind":"ended","code":"abandoned"}],"head":{"past_pivot":true,"top":"reserve","ending":"abandoned","ended_at":1798891691466554,"abandoned":{"cause":{"step":"ship","code":"abandoned","message":"checked with the service"},"owed":["ship"]}},"records":[{"id":"ship","phase":"unsent","turn":2,"stuck_at":1798891691447068,"attempts":1,"spent":1,"error":"connection refused"}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-dd99-7d26-9632-9cb4f53be607', 2, '{"at":1798891691465529,"entries":[{"kind":"call","step":"authorize","op":"do","outcome":"done","attempt":1,"started":1798891691465493}],"head":{"top":"authorize"},"records":[{"id":"authorize","phase":"done","undo":"owed","below":"reserve","turn":1,"attempts":1,"sent":1798891691450775},{"id":"capture","phase":"active","job":11,"op":"do","due":1798891691465529,"since":1798891691465529}],"output_of":"authorize"}', '\x22617574686f72697a65206f6620636f6d70656e736174656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-dd99-7d26-9632-9cb4f53be607', 3, '{"at":1798891691476016,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"failed","attempt":1,"started":1798891691475877,"code":"refused","message":"refused"},{"kind":"rollback","step":"capture","code":"refused","message":"refused"}],"head":{"cause":{"step":"capture","code":"refused","message":"refused"},"top":"reserve"},"records":[{"id":"capture","phase":"failed","turn":1,"attempts":1,"error":"refused","heard":[2580391746]},{"id":"authorize","phase":"done","undo":"undoing","below":"reserve","job":12,"op":"undo","due":1798891691476016,"turn":1,"since":1798891691476016,"action_sent":1798891691450775}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-dd99-7d26-9632-9cb4f53be607', 4, '{"at":1798891691482395,"entries":[{"kind":"call","step":"authorize","op":"undo","outcome":"done","attempt":1,"started":1798891691482330}],"head":{"cause":{"step":"capture","code":"refused","message":"refused"}},"records":[{"id":"authorize","phase":"done","undo":"undone","below":"reserve","turn":2,"since":1798891691476016,"attempts":1,"began":1798891691482330,"sent":1798891691476016,"action_sent":1798891691450775},{"id":"reserve","phase":"done","undo":"undoing","job":13,"op":"undo","due":1798891691482395,"turn":1,"since":1798891691482395,"action_sent":1798891691419147}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-dd99-7d26-9632-9cb4f53be607', 5, '{"at":1798891691485095,"entries":[{"kind":"call","step":"reserve","op":"undo","outcome":"done","attempt":1,"started":1798891691483938}],"head":{"cause":{"step":"capture","code":"refused","message":"refused"},"ending":"compensated"},"records":[{"id":"reserve","phase":"done","undo":"undone","turn":2,"since":1798891691482395,"attempts":1,"began":1798891691483938,"sent":1798891691482395,"action_sent":1798891691419147},{"id":"finally","phase":"active","job":14,"op":"do","due":1798891691485095,"since":1798891691485095}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-dd99-7d26-9632-9cb4f53be607', 6, '{"at":1798891691487111,"entries":[{"kind":"call","step":"finally","op":"do","outcome":"done","attempt":1,"started":1798891691487059},{"kind":"ended","code":"compensated"}],"head":{"cause":{"step":"capture","code":"refused","message":"refused"},"ending":"compensated","ended_at":1798891691487111},"records":[{"id":"finally","phase":"done","turn":1,"attempts":1,"sent":1798891691485095}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de49-7010-84ae-ae5f71f8c31f', 1, '{"at":1798891691595980,"head":{},"records":[{"id":"$start","phase":"done","turn":1},{"id":"$locks","phase":"active","job":49,"op":"locks","due":1798891691595980,"since":1798891691595980}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-ddce-7b9d-97c0-5f26ee5a7eda', 1, '{"at":1798891691496734,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691484192}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691476042},{"id":"authorize","phase":"active","job":15,"op":"do","due":1798891691496734,"since":1798891691496734}],"output_of":"reserve"}', '\x2272657365727665206f6620636f6e74726164696374656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-ddce-7b9d-97c0-5f26ee5a7eda', 2, '{"at":1798891691497455,"entries":[{"kind":"call","step":"authorize","op":"do","outcome":"done","attempt":1,"started":1798891691497426}],"head":{"top":"authorize"},"records":[{"id":"authorize","phase":"done","undo":"owed","below":"reserve","turn":1,"attempts":1,"sent":1798891691496734},{"id":"capture","phase":"active","job":16,"op":"do","due":1798891691497455,"since":1798891691497455}],"output_of":"authorize"}', '\x22617574686f72697a65206f6620636f6e74726164696374656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-ddce-7b9d-97c0-5f26ee5a7eda', 3, '{"at":1798891691497899,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"done","attempt":1,"started":1798891691497884}],"head":{"past_pivot":true,"top":"authorize"},"records":[{"id":"capture","phase":"done","turn":1,"attempts":1,"sent":1798891691497455},{"id":"ship","phase":"active","job":17,"op":"do","due":1798891691497899,"since":1798891691497899}],"output_of":"capture"}', '\x2263617074757265206f6620636f6e74726164696374656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-ddce-7b9d-97c0-5f26ee5a7eda', 4, '{"at":1798891691498455,"entries":[{"kind":"call","step":"ship","op":"do","outcome":"done","attempt":1,"started":1798891691498438}],"head":{"past_pivot":true,"top":"authorize","ending":"completed"},"records":[{"id":"ship","phase":"done","turn":1,"attempts":1,"sent":1798891691497899},{"id":"finally","phase":"active","job":18,"op":"do","due":1798891691498455,"since":1798891691498455}],"output_of":"ship"}', '\x2273686970206f6620636f6e74726164696374656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-ddce-7b9d-97c0-5f26ee5a7eda', 5, '{"at":1798891691499865,"entries":[{"kind":"call","step":"finally","op":"do","outcome":"done","attempt":1,"started":1798891691499848},{"kind":"ended","code":"completed"}],"head":{"past_pivot":true,"top":"authorize","ending":"completed","ended_at":1798891691499865},"records":[{"id":"finally","phase":"done","turn":1,"attempts":1,"sent":1798891691498455}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-ddce-7b9d-97c0-5f26ee5a7eda', 6, '{"at":1798891691521962,"entries":[{"kind":"contradicted","step":"capture","op":"do","outcome":"failed","code":"refused","message":"it was settled as done, and is now reported refused: refused","actor":"operator"}],"records":[{"id":"capture","phase":"done","turn":1,"attempts":1,"sent":1798891691497455,"heard":[2598929142]}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de56-7185-a973-ef7378548be4', 1, '{"at":1798891691611864,"head":{},"records":[{"id":"$start","phase":"done","turn":1},{"id":"$1","phase":"open","members":3,"started":3},{"id":"flight","phase":"active","job":53,"op":"do","due":1798891691611864,"since":1798891691611864},{"id":"hotel","phase":"active","job":54,"op":"do","due":1798891691611864,"since":1798891691611864},{"id":"car","phase":"active","job":55,"op":"do","due":1798891691611864,"since":1798891691611864}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de7c-773b-b5b6-109379537077', 3, '{"at":1798891691668285,"entries":[{"kind":"resolved","step":"capture","code":"mark_not_done","message":"checked with the service","actor":"operator"}],"records":[{"id":"capture","phase":"active","job":184,"op":"not_done","due":1798891701650758,"turn":2,"stuck_at":1798891691650837,"since":1798891691668285,"attempts":1,"spent":1,"began":1798891691650758,"error":"checked with the service","doubt":true,"sent":1798891691646734,"last_sent":1798891691650758}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de99-7974-9213-f4f5ab4d6e57', 1, '{"at":1798891691676896,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691675686}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691674542},{"id":"authorize","phase":"active","job":71,"op":"do","due":1798891691676896,"since":1798891691676896}],"output_of":"reserve"}', '\x2272657365727665206f662066696e616c6c79206f77656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de99-7974-9213-f4f5ab4d6e57', 2, '{"at":1798891691677280,"entries":[{"kind":"call","step":"authorize","op":"do","outcome":"done","attempt":1,"started":1798891691677259}],"head":{"top":"authorize"},"records":[{"id":"authorize","phase":"done","undo":"owed","below":"reserve","turn":1,"attempts":1,"sent":1798891691676896},{"id":"capture","phase":"active","job":72,"op":"do","due":1798891691677280,"since":1798891691677280}],"output_of":"authorize"}', '\x22617574686f72697a65206f662066696e616c6c79206f77656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de99-7974-9213-f4f5ab4d6e57', 3, '{"at":1798891691677541,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"done","attempt":1,"started":1798891691677527}],"head":{"past_pivot":true,"top":"authorize"},"records":[{"id":"capture","phase":"done","turn":1,"attempts":1,"sent":1798891691677280},{"id":"ship","phase":"active","job":73,"op":"do","due":1798891691677541,"since":1798891691677541}],"output_of":"capture"}', '\x2263617074757265206f662066696e616c6c79206f77656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de99-7974-9213-f4f5ab4d6e57', 4, '{"at":1798891691677748,"entries":[{"kind":"call","step":"ship","op":"do","outcome":"done","attempt":1,"started":1798891691677737}],"head":{"past_pivot":true,"top":"authorize","ending":"completed"},"records":[{"id":"ship","phase":"done","turn":1,"attempts":1,"sent":1798891691677541},{"id":"finally","phase":"active","job":74,"op":"do","due":1798891691677748,"since":1798891691677748}],"output_of":"ship"}', '\x2273686970206f662066696e616c6c79206f77656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de9b-70e9-9637-9de27def4668', 1, '{"at":1798891691678530,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"postponed","started":1798891691676350,"message":"connection refused","next":1830427691678530}],"head":{"deadline":1798891701675056},"records":[{"id":"reserve","phase":"active","job":75,"op":"do","due":1830427691678530,"turn":1,"since":1798891691675056,"error":"connection refused"}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de99-7974-9213-f4f5ab4d6e57', 5, '{"at":1798891691679501,"entries":[{"kind":"call","step":"finally","op":"do","outcome":"no_effect","attempt":1,"started":1798891691679328,"message":"connection refused","next":1798891701679501}],"records":[{"id":"finally","phase":"active","job":76,"op":"do","due":1798891701679501,"turn":1,"since":1798891691677748,"attempts":1,"spent":1,"began":1798891691679328,"error":"connection refused"}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de9c-7010-8f42-092f668811ff', 2, '{"at":1798891691694399,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"unknown","attempt":1,"started":1798891691692995,"message":"no reply"},{"kind":"stuck","step":"capture","code":"in_doubt","message":"gave up after attempt 1: no reply"}],"records":[{"id":"capture","phase":"active","op":"do","turn":1,"stuck":{"step":"capture","code":"in_doubt","message":"gave up after attempt 1: no reply"},"stuck_at":1798891691694399,"since":1798891691691761,"attempts":1,"spent":1,"began":1798891691692995,"error":"no reply","doubt":true,"sent":1798891691691761,"last_sent":1798891691692995}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de9d-7f3f-8e37-4bfabb7ff87e', 1, '{"at":1798891691696620,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691693180}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691678891},{"id":"capture","phase":"active","job":78,"op":"do","due":1798891691696620,"since":1798891691696620}],"output_of":"reserve"}', '\x2272657365727665206f66206f7574206f6620617474656d70747320e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-deb1-7ab8-9d1a-d68c910157ad', 2, '{"at":1798891691706106,"records":[{"id":"approve","phase":"active","job":86,"op":"accept","due":4920955691701564,"turn":1,"since":1798891691701564,"expires":4920955691701564}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de11-7385-95ef-6ac28300dd0b', 1, '{"at":1798891691545908,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691543708}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691541042},{"id":"authorize","phase":"active","job":19,"op":"do","due":1798891691545908,"since":1798891691545908}],"output_of":"reserve"}', '\x2272657365727665206f662070656e64696e6720756e74696c20736574746c656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de10-7a18-bba6-9280f27a1782', 1, '{"at":1798891691547287,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691546126}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691541042},{"id":"authorize","phase":"active","job":20,"op":"do","due":1798891691547287,"since":1798891691547287}],"output_of":"reserve"}', '\x2272657365727665206f66206261636b6f666620696e20646f75627420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de10-7f16-9180-258c27103246', 1, '{"at":1798891691547919,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691547601}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691541042},{"id":"authorize","phase":"active","job":21,"op":"do","due":1798891691547919,"since":1798891691547919}],"output_of":"reserve"}', '\x2272657365727665206f662070656e64696e6720756e74696c207265636865636b656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de11-7385-95ef-6ac28300dd0b', 2, '{"at":1798891691548150,"entries":[{"kind":"call","step":"authorize","op":"do","outcome":"done","attempt":1,"started":1798891691548139}],"head":{"top":"authorize"},"records":[{"id":"authorize","phase":"done","undo":"owed","below":"reserve","turn":1,"attempts":1,"sent":1798891691545908},{"id":"capture","phase":"active","job":22,"op":"do","due":1798891691548150,"since":1798891691548150}],"output_of":"authorize"}', '\x22617574686f72697a65206f662070656e64696e6720756e74696c20736574746c656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de11-7385-95ef-6ac28300dd0b', 3, '{"at":1798891691552091,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"pending","attempt":1,"started":1798891691552065,"message":"accepted, awaiting its answer","next":1830427691552091}],"records":[{"id":"capture","phase":"active","job":23,"op":"do","due":1830427691552091,"turn":1,"since":1798891691548150,"attempts":1,"began":1798891691552065,"error":"accepted, awaiting its answer","doubt":true,"sent":1798891691548150,"last_sent":1798891691552065}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de10-7a18-bba6-9280f27a1782', 2, '{"at":1798891691552178,"entries":[{"kind":"call","step":"authorize","op":"do","outcome":"unknown","attempt":1,"started":1798891691552125,"message":"no reply","next":1798891701552178}],"records":[{"id":"authorize","phase":"active","job":24,"op":"do","due":1798891701552178,"turn":1,"since":1798891691547287,"attempts":1,"spent":1,"began":1798891691552125,"error":"no reply","doubt":true,"sent":1798891691547287,"last_sent":1798891691552125}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de10-7f16-9180-258c27103246', 2, '{"at":1798891691552190,"entries":[{"kind":"call","step":"authorize","op":"do","outcome":"done","attempt":1,"started":1798891691552184}],"head":{"top":"authorize"},"records":[{"id":"authorize","phase":"done","undo":"owed","below":"reserve","turn":1,"attempts":1,"sent":1798891691547919},{"id":"capture","phase":"active","job":25,"op":"do","due":1798891691552190,"since":1798891691552190}],"output_of":"authorize"}', '\x22617574686f72697a65206f662070656e64696e6720756e74696c207265636865636b656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de1a-733b-8c40-d481471e5cc7', 1, '{"at":1798891691552292,"entries":[{"kind":"call","step":"authorize","op":"do","outcome":"done","attempt":1,"started":1798891691552272}],"head":{"top":"authorize"},"records":[{"id":"authorize","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691548284},{"id":"approve","phase":"active","job":26,"op":"accept","due":1798891691552292,"since":1798891691552292,"expires":4920955691552292}],"output_of":"authorize"}', '\x22617574686f72697a65206f6620617761697420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de1a-733b-8c40-d481471e5cc7', 2, '{"at":1798891691555330,"records":[{"id":"approve","phase":"active","job":27,"op":"accept","due":4920955691552292,"turn":1,"since":1798891691552292,"expires":4920955691552292}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de1d-73df-b46f-b86d1a805010', 1, '{"at":1798891691555495,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691552212}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691549734},{"id":"approve","phase":"active","job":28,"op":"accept","due":1798891691555495,"since":1798891691555495,"expires":1798891701555495}],"output_of":"reserve"}', '\x2272657365727665206f662061776169742074686174206578706972657320e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de10-7f16-9180-258c27103246', 3, '{"at":1798891691556330,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"pending","attempt":1,"started":1798891691556309,"message":"accepted, awaiting its answer","next":1798891701556330}],"records":[{"id":"capture","phase":"active","job":29,"op":"do","due":1798891701556330,"turn":1,"since":1798891691552190,"attempts":1,"began":1798891691556309,"error":"accepted, awaiting its answer","doubt":true,"sent":1798891691552190,"last_sent":1798891691556309}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de1e-7deb-856c-075bff50ab75', 1, '{"at":1798891691556377,"entries":[{"kind":"call","step":"authorize","op":"do","outcome":"unknown","attempt":1,"started":1798891691556338,"message":"no reply","next":1798891701556377}],"head":{},"records":[{"id":"authorize","phase":"active","job":45,"op":"do","due":1798891701556377,"turn":1,"since":1798891691550869,"attempts":1,"spent":1,"began":1798891691556338,"error":"no reply","doubt":true,"sent":1798891691553862,"last_sent":1798891691556338}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de15-7d37-9934-d19b97831c57', 1, '{"at":1798891691556648,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691550811}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691545826},{"id":"capture","phase":"active","job":30,"op":"do","due":1798891701556648,"since":1798891701556648}],"output_of":"reserve"}', '\x2272657365727665206f662064656c617920e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de1d-73df-b46f-b86d1a805010', 2, '{"at":1798891691562875,"records":[{"id":"approve","phase":"active","job":31,"op":"accept","due":1798891701555495,"turn":1,"since":1798891691555495,"expires":1798891701555495}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de36-759d-bf55-d915961ca22f', 1, '{"at":1798891691576046,"head":{},"records":[{"id":"$start","phase":"done","turn":1},{"id":"$locks","phase":"active","job":32,"op":"locks","due":1798891691576046,"since":1798891691576046}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de36-759d-bf55-d915961ca22f', 2, '{"at":1798891691578045,"entries":[{"kind":"call","step":"$locks","op":"locks","outcome":"done","started":1798891691576535}],"records":[{"id":"$locks","phase":"done","turn":1,"expires":4920955691577968,"keys":["account"],"token":1},{"id":"reserve","phase":"active","job":33,"op":"do","due":1798891691578045,"since":1798891691578045}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de36-759d-bf55-d915961ca22f', 3, '{"at":1798891691580841,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691579382}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691578045},{"id":"approve","phase":"active","job":34,"op":"accept","due":1798891691580841,"since":1798891691580841,"expires":4920955691580841}],"output_of":"reserve"}', '\x2272657365727665206f66206c6f636b20686f6c64657220e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de36-759d-bf55-d915961ca22f', 4, '{"at":1798891691581607,"records":[{"id":"approve","phase":"active","job":35,"op":"accept","due":4920955691580841,"turn":1,"since":1798891691580841,"expires":4920955691580841}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de53-7f16-b3c7-ca8fc33898da', 1, '{"at":1798891691610750,"head":{},"records":[{"id":"$start","phase":"done","turn":1},{"id":"tickets","phase":"active","job":52,"op":"items","due":1798891691610750,"since":1798891691610750}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de4d-7431-a5ed-b59a7069ce25', 1, '{"at":1798891691601271,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"done","attempt":1,"started":1798891691601156}],"head":{"past_pivot":true},"records":[{"id":"capture","phase":"done","turn":1,"attempts":1,"sent":1798891691597932},{"id":"ship","phase":"active","job":50,"op":"do","due":1798891691601271,"since":1798891691601271}],"output_of":"capture"}', '\x2263617074757265206f662068656c6420666f72206120706175736564207365727669636520e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de49-7010-84ae-ae5f71f8c31f', 2, '{"at":1798891691601403,"records":[{"id":"$locks","phase":"active","op":"locks","turn":1,"since":1798891691595980}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de4d-7431-a5ed-b59a7069ce25', 2, '{"at":1798891691602030,"entries":[{"kind":"held","step":"ship","op":"do","code":"carrier"}],"records":[{"id":"ship","phase":"active","job":51,"op":"do","due":1798891691602030,"turn":1,"since":1798891691601271}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de9c-7010-8f42-092f668811ff', 1, '{"at":1798891691691761,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691683603}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691676749},{"id":"capture","phase":"active","job":77,"op":"do","due":1798891691691761,"since":1798891691691761}],"output_of":"reserve"}', '\x2272657365727665206f6620696e20646f75627420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de53-7f16-b3c7-ca8fc33898da', 2, '{"at":1798891691612937,"entries":[{"kind":"call","step":"tickets","op":"items","outcome":"done","started":1798891691612878}],"head":{"items":3},"records":[{"id":"tickets","phase":"open","turn":1,"members":3,"started":1},{"id":"ticket.0","phase":"active","job":56,"op":"do","due":1798891691612937,"since":1798891691612937}],"output_of":"tickets"}', '\x5b226d69642066616e2d6f7574222c226d69642066616e2d6f7574222c226d69642066616e2d6f7574225d');
INSERT INTO oxbow.history VALUES ('01a2d64c-de59-7c45-8da1-6fdf0f9e4fb5', 1, '{"at":1798891691616413,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691611809}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691609986},{"id":"authorize","phase":"active","job":57,"op":"do","due":1798891691616413,"since":1798891691616413}],"output_of":"reserve"}', '\x2272657365727665206f6620636f6d70656e736174696e6720e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de56-7185-a973-ef7378548be4', 2, '{"at":1798891691616784,"entries":[{"kind":"call","step":"flight","op":"do","outcome":"done","attempt":1,"started":1798891691616709}],"head":{"top":"flight"},"records":[{"id":"flight","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691611864},{"id":"$1","phase":"open","members":3,"started":3,"finished":1}],"output_of":"flight"}', '\x22666c69676874206f6620706172616c6c656c206272616e6368657320e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de5a-7876-9c20-f9e2b4ae7551', 1, '{"at":1798891691617192,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691616439}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691610923},{"id":"authorize","phase":"active","job":58,"op":"do","due":1798891691617192,"since":1798891691617192}],"output_of":"reserve"}', '\x2272657365727665206f662070656e64696e672063616e63656c20e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de58-7ae9-865d-f9a3673f3871', 1, '{"at":1798891691617211,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691611965}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691609986},{"id":"authorize","phase":"active","job":59,"op":"do","due":1798891691617211,"since":1798891691617211}],"output_of":"reserve"}', '\x2272657365727665206f6620756e6465722061206465616420776f726b657220e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de59-7c45-8da1-6fdf0f9e4fb5', 2, '{"at":1798891691617705,"entries":[{"kind":"call","step":"authorize","op":"do","outcome":"done","attempt":1,"started":1798891691617690}],"head":{"top":"authorize"},"records":[{"id":"authorize","phase":"done","undo":"owed","below":"reserve","turn":1,"attempts":1,"sent":1798891691616413},{"id":"capture","phase":"active","job":60,"op":"do","due":1798891691617705,"since":1798891691617705}],"output_of":"authorize"}', '\x22617574686f72697a65206f6620636f6d70656e736174696e6720e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de56-7185-a973-ef7378548be4', 3, '{"at":1798891691617738,"entries":[{"kind":"call","step":"hotel","op":"do","outcome":"pending","attempt":1,"started":1798891691616795,"message":"accepted, awaiting its answer","next":1830427691617738}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de56-7185-a973-ef7378548be4', 4, '{"at":1798891691617738,"entries":[{"kind":"call","step":"car","op":"do","outcome":"pending","attempt":1,"started":1798891691616850,"message":"accepted, awaiting its answer","next":1830427691617738}],"records":[{"id":"hotel","phase":"active","job":61,"op":"do","due":1830427691617738,"turn":1,"since":1798891691611864,"attempts":1,"began":1798891691616795,"error":"accepted, awaiting its answer","doubt":true,"sent":1798891691611864,"last_sent":1798891691616795},{"id":"car","phase":"active","job":62,"op":"do","due":1830427691617738,"turn":1,"since":1798891691611864,"attempts":1,"began":1798891691616850,"error":"accepted, awaiting its answer","doubt":true,"sent":1798891691611864,"last_sent":1798891691616850}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de53-7f16-b3c7-ca8fc33898da', 3, '{"at":1798891691617795,"entries":[{"kind":"call","step":"ticket.0","op":"do","outcome":"done","attempt":1,"started":1798891691617651}],"head":{"top":"ticket.0","items":3},"records":[{"id":"ticket.0","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691612937},{"id":"tickets","phase":"open","turn":1,"members":3,"started":2,"finished":1},{"id":"ticket.1","phase":"active","job":63,"op":"do","due":1798891691617795,"since":1798891691617795}],"output_of":"ticket.0"}', '\x227469636b6574206f66206d69642066616e2d6f757420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de53-7f16-b3c7-ca8fc33898da', 4, '{"at":1798891691620972,"entries":[{"kind":"call","step":"ticket.1","op":"do","outcome":"unknown","attempt":1,"started":1798891691620920,"message":"no reply","next":1798891701620972}],"records":[{"id":"ticket.1","phase":"active","job":64,"op":"do","due":1798891701620972,"turn":1,"since":1798891691617795,"attempts":1,"spent":1,"began":1798891691620920,"error":"no reply","doubt":true,"sent":1798891691617795,"last_sent":1798891691620920}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de5a-7876-9c20-f9e2b4ae7551', 2, '{"at":1798891691620992,"entries":[{"kind":"call","step":"authorize","op":"do","outcome":"done","attempt":1,"started":1798891691620984}],"head":{"top":"authorize"},"records":[{"id":"authorize","phase":"done","undo":"owed","below":"reserve","turn":1,"attempts":1,"sent":1798891691617192},{"id":"capture","phase":"active","job":65,"op":"do","due":1798891691620992,"since":1798891691620992}],"output_of":"authorize"}', '\x22617574686f72697a65206f662070656e64696e672063616e63656c20e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de58-7ae9-865d-f9a3673f3871', 2, '{"at":1798891691621007,"entries":[{"kind":"call","step":"authorize","op":"do","outcome":"done","attempt":1,"started":1798891691621000}],"head":{"top":"authorize"},"records":[{"id":"authorize","phase":"done","undo":"owed","below":"reserve","turn":1,"attempts":1,"sent":1798891691617211},{"id":"capture","phase":"active","job":66,"op":"do","due":1798891691621007,"since":1798891691621007}],"output_of":"authorize"}', '\x22617574686f72697a65206f6620756e6465722061206465616420776f726b657220e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de59-7c45-8da1-6fdf0f9e4fb5', 3, '{"at":1798891691621021,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"failed","attempt":1,"started":1798891691621012,"code":"refused","message":"refused"},{"kind":"rollback","step":"capture","code":"refused","message":"refused"}],"head":{"cause":{"step":"capture","code":"refused","message":"refused"},"top":"reserve"},"records":[{"id":"capture","phase":"failed","turn":1,"attempts":1,"error":"refused","heard":[2580391746]},{"id":"authorize","phase":"done","undo":"undoing","below":"reserve","job":67,"op":"undo","due":1798891691621021,"turn":1,"since":1798891691621021,"action_sent":1798891691616413}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de59-7c45-8da1-6fdf0f9e4fb5', 4, '{"at":1798891691624172,"entries":[{"kind":"call","step":"authorize","op":"undo","outcome":"unknown","attempt":1,"started":1798891691624116,"message":"no reply","next":1798891701624172}],"records":[{"id":"authorize","phase":"done","undo":"undoing","below":"reserve","job":68,"op":"undo","due":1798891701624172,"turn":2,"since":1798891691621021,"attempts":1,"spent":1,"began":1798891691624116,"error":"no reply","doubt":true,"sent":1798891691621021,"last_sent":1798891691624116,"action_sent":1798891691616413}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de5a-7876-9c20-f9e2b4ae7551', 3, '{"at":1798891691624208,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"pending","attempt":1,"started":1798891691624199,"message":"accepted, awaiting its answer","next":1830427691624208}],"records":[{"id":"capture","phase":"active","job":69,"op":"do","due":1830427691624208,"turn":1,"since":1798891691620992,"attempts":1,"began":1798891691624199,"error":"accepted, awaiting its answer","doubt":true,"sent":1798891691620992,"last_sent":1798891691624199}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de5a-7876-9c20-f9e2b4ae7551', 4, '{"at":1798891691642528,"entries":[{"kind":"cancel","code":"pending","message":"no longer wanted","actor":"operator"}],"head":{"cancel":{"code":"cancelled","message":"no longer wanted"},"top":"authorize"}}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-de7c-773b-b5b6-109379537077', 1, '{"at":1798891691646734,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691646188}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691645617},{"id":"capture","phase":"active","job":70,"op":"do","due":1798891691646734,"since":1798891691646734}],"output_of":"reserve"}', '\x2272657365727665206f66206d61726b6564206e6f7420646f6e6520e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de7c-773b-b5b6-109379537077', 2, '{"at":1798891691650837,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"unknown","attempt":1,"started":1798891691650758,"message":"no reply"},{"kind":"stuck","step":"capture","code":"in_doubt","message":"gave up after attempt 1: no reply"}],"records":[{"id":"capture","phase":"active","op":"do","turn":1,"stuck":{"step":"capture","code":"in_doubt","message":"gave up after attempt 1: no reply"},"stuck_at":1798891691650837,"since":1798891691646734,"attempts":1,"spent":1,"began":1798891691650758,"error":"no reply","doubt":true,"sent":1798891691646734,"last_sent":1798891691650758}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-deae-789b-8ed0-08ab3a4fe2a2', 1, '{"at":1798891691700134,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"done","attempt":1,"started":1798891691700052}],"head":{"past_pivot":true},"records":[{"id":"capture","phase":"done","turn":1,"attempts":1,"sent":1798891691696534},{"id":"approve","phase":"active","job":82,"op":"accept","due":1798891691700134,"since":1798891691700134,"expires":1798891691701134}],"output_of":"capture"}', '\x2263617074757265206f662077616974206578706972656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de9d-7f3f-8e37-4bfabb7ff87e', 3, '{"at":1798891691700857,"entries":[{"kind":"call","step":"ship","op":"do","outcome":"no_effect","attempt":1,"started":1798891691700792,"message":"connection refused"},{"kind":"stuck","step":"ship","code":"out_of_attempts","message":"gave up after attempt 1: connection refused"}],"records":[{"id":"ship","phase":"active","op":"do","turn":1,"stuck":{"step":"ship","code":"out_of_attempts","message":"gave up after attempt 1: connection refused"},"stuck_at":1798891691700857,"since":1798891691697272,"attempts":1,"spent":1,"began":1798891691700792,"error":"connection refused"}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-dea0-7a3d-ac1a-38a2d8f5b145', 2, '{"at":1798891691701039,"entries":[{"kind":"call","step":"ship","op":"do","outcome":"no_effect","attempt":1,"started":1798891691701004,"message":"connection refused","next":1798891691702004}],"records":[{"id":"ship","phase":"active","job":83,"op":"do","due":1798891691702004,"turn":1,"since":1798891691697072,"attempts":1,"spent":1,"began":1798891691701004,"error":"connection refused"}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-dea7-7d89-9a24-a3e082c615d8', 2, '{"at":1798891691701062,"entries":[{"kind":"call","step":"authorize","op":"do","outcome":"done","attempt":1,"started":1798891691701054}],"head":{"top":"authorize"},"records":[{"id":"authorize","phase":"done","undo":"owed","below":"reserve","turn":1,"attempts":1,"sent":1798891691697140},{"id":"capture","phase":"active","job":84,"op":"do","due":1798891691701062,"since":1798891691701062}],"output_of":"authorize"}', '\x22617574686f72697a65206f6620756e646f207265667573656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-deb1-7ab8-9d1a-d68c910157ad', 1, '{"at":1798891691701564,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"done","attempt":1,"started":1798891691701471}],"head":{"past_pivot":true},"records":[{"id":"capture","phase":"done","turn":1,"attempts":1,"sent":1798891691700307},{"id":"approve","phase":"active","job":85,"op":"accept","due":1798891691701564,"since":1798891691701564,"expires":4920955691701564}],"output_of":"capture"}', '\x2263617074757265206f66207369676e616c2072656a656374656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-dea0-7a3d-ac1a-38a2d8f5b145', 1, '{"at":1798891691697072,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"done","attempt":1,"started":1798891691696349}],"head":{"past_pivot":true},"records":[{"id":"capture","phase":"done","turn":1,"attempts":1,"sent":1798891691683510},{"id":"ship","phase":"active","job":79,"op":"do","due":1798891691697072,"since":1798891691697072}],"output_of":"capture"}', '\x2263617074757265206f66206f7574206f662074696d6520e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-dea1-7fa1-960f-5604477264d8', 1, '{"at":1798891691697115,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"unknown","attempt":1,"started":1798891691696400,"message":"no reply"},{"kind":"stuck","step":"capture","code":"key_expired","message":"the call is in doubt and was first sent over 1ms ago, so the service may have forgotten its key"}],"head":{},"records":[{"id":"capture","phase":"active","op":"do","turn":1,"stuck":{"step":"capture","code":"key_expired","message":"the call is in doubt and was first sent over 1ms ago, so the service may have forgotten its key"},"stuck_at":1798891691697115,"since":1798891691681976,"attempts":1,"spent":1,"began":1798891691696400,"error":"no reply","doubt":true,"sent":1798891691691092,"last_sent":1798891691696400}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-dea7-7d89-9a24-a3e082c615d8', 1, '{"at":1798891691697140,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691696209}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691691913},{"id":"authorize","phase":"active","job":80,"op":"do","due":1798891691697140,"since":1798891691697140}],"output_of":"reserve"}', '\x2272657365727665206f6620756e646f207265667573656420e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-de9d-7f3f-8e37-4bfabb7ff87e', 2, '{"at":1798891691697272,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"done","attempt":1,"started":1798891691697258}],"head":{"past_pivot":true,"top":"reserve"},"records":[{"id":"capture","phase":"done","turn":1,"attempts":1,"sent":1798891691696620},{"id":"ship","phase":"active","job":81,"op":"do","due":1798891691697272,"since":1798891691697272}],"output_of":"capture"}', '\x2263617074757265206f66206f7574206f6620617474656d70747320e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-deae-789b-8ed0-08ab3a4fe2a2', 2, '{"at":1798891691706276,"entries":[{"kind":"call","step":"approve","op":"accept","outcome":"failed","started":1798891691700134,"code":"expired","message":"no signal came within 1ms"},{"kind":"stuck","step":"approve","code":"expired","message":"no signal came within 1ms"}],"records":[{"id":"approve","phase":"active","op":"accept","turn":1,"stuck":{"step":"approve","code":"expired","message":"no signal came within 1ms"},"stuck_at":1798891691706276,"since":1798891691700134,"expires":1798891691701134}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-dea7-7d89-9a24-a3e082c615d8', 3, '{"at":1798891691706228,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"failed","attempt":1,"started":1798891691706168,"code":"refused","message":"refused"},{"kind":"rollback","step":"capture","code":"refused","message":"refused"}],"head":{"cause":{"step":"capture","code":"refused","message":"refused"},"top":"reserve"},"records":[{"id":"capture","phase":"failed","turn":1,"attempts":1,"error":"refused","heard":[2580391746]},{"id":"authorize","phase":"done","undo":"undoing","below":"reserve","job":87,"op":"undo","due":1798891691706228,"turn":1,"since":1798891691706228,"action_sent":1798891691697140}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-dea0-7a3d-ac1a-38a2d8f5b145', 3, '{"at":1798891691709227,"entries":[{"kind":"stuck","step":"ship","code":"out_of_time","message":"its deadline passed: connection refused"}],"records":[{"id":"ship","phase":"active","op":"do","turn":2,"stuck":{"step":"ship","code":"out_of_time","message":"its deadline passed: connection refused"},"stuck_at":1798891691709227,"since":1798891691697072,"attempts":1,"spent":1,"began":1798891691701004,"error":"connection refused"}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-dea7-7d89-9a24-a3e082c615d8', 4, '{"at":1798891691711228,"entries":[{"kind":"call","step":"authorize","op":"undo","outcome":"failed","attempt":1,"started":1798891691711122,"code":"refused","message":"refused"},{"kind":"stuck","step":"authorize","code":"undo_refused","message":"refused"}],"records":[{"id":"authorize","phase":"done","undo":"undoing","below":"reserve","op":"undo","turn":2,"stuck":{"step":"authorize","code":"undo_refused","message":"refused"},"stuck_at":1798891691711228,"since":1798891691706228,"attempts":1,"began":1798891691711122,"error":"refused","action_sent":1798891691697140,"heard":[2972319427]}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-deb1-7ab8-9d1a-d68c910157ad', 3, '{"at":1798891691718716,"entries":[{"kind":"call","step":"approve","op":"accept","outcome":"failed","started":1798891691718632,"code":"rejected","message":"turned down","actor":"operator"},{"kind":"stuck","step":"approve","code":"rejected","message":"turned down"}],"records":[{"id":"approve","phase":"active","op":"accept","turn":2,"stuck":{"step":"approve","code":"rejected","message":"turned down"},"stuck_at":1798891691718716,"since":1798891691701564,"expires":4920955691701564}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-dec7-713b-9e28-b72fa63f9890', 1, '{"at":1798891691726192,"entries":[{"kind":"stuck","step":"reserve","code":"broken","message":"the input does not fit the saga: the value is a number that does not fit; use a string; cancel the saga and enqueue it again under a new ref"}],"head":{},"records":[{"id":"reserve","phase":"active","op":"do","turn":1,"stuck":{"step":"reserve","code":"broken","message":"the input does not fit the saga: the value is a number that does not fit; use a string; cancel the saga and enqueue it again under a new ref"},"stuck_at":1798891691726192,"since":1798891691719076}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-decc-772f-a487-51915150c62a', 1, '{"at":1798891691726722,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691726140}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691725595},{"id":"capture","phase":"active","job":88,"op":"do","due":1798891691726722,"since":1798891691726722}],"output_of":"reserve"}', '\x2272657365727665206f662062756c6b20646f6e6520e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-decc-772f-a487-51915150c62a', 2, '{"at":1798891691727672,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"done","attempt":1,"started":1798891691727602}],"head":{"past_pivot":true,"top":"reserve"},"records":[{"id":"capture","phase":"done","turn":1,"attempts":1,"sent":1798891691726722},{"id":"ship","phase":"active","job":89,"op":"do","due":1798891691727672,"since":1798891691727672}],"output_of":"capture"}', '\x2263617074757265206f662062756c6b20646f6e6520e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-decc-772f-a487-51915150c62a', 3, '{"at":1798891691728156,"entries":[{"kind":"call","step":"ship","op":"do","outcome":"no_effect","attempt":1,"started":1798891691728078,"message":"connection refused"},{"kind":"stuck","step":"ship","code":"out_of_attempts","message":"gave up after attempt 1: connection refused"}],"records":[{"id":"ship","phase":"active","op":"do","turn":1,"stuck":{"step":"ship","code":"out_of_attempts","message":"gave up after attempt 1: connection refused"},"stuck_at":1798891691728156,"since":1798891691727672,"attempts":1,"spent":1,"began":1798891691728078,"error":"connection refused"}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-deda-7ed9-9455-52fd32fcdb73', 1, '{"at":1798891691740342,"entries":[{"kind":"call","step":"reserve","op":"do","outcome":"done","attempt":1,"started":1798891691740006}],"head":{"top":"reserve"},"records":[{"id":"reserve","phase":"done","undo":"owed","turn":1,"attempts":1,"sent":1798891691739417},{"id":"capture","phase":"active","job":90,"op":"do","due":1798891691740342,"since":1798891691740342}],"output_of":"reserve"}', '\x2272657365727665206f662062756c6b20746f20636f6d6520e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-deda-7ed9-9455-52fd32fcdb73', 2, '{"at":1798891691740764,"entries":[{"kind":"call","step":"capture","op":"do","outcome":"done","attempt":1,"started":1798891691740743}],"head":{"past_pivot":true,"top":"reserve"},"records":[{"id":"capture","phase":"done","turn":1,"attempts":1,"sent":1798891691740342},{"id":"ship","phase":"active","job":91,"op":"do","due":1798891691740764,"since":1798891691740764}],"output_of":"capture"}', '\x2263617074757265206f662062756c6b20746f20636f6d6520e29c9322');
INSERT INTO oxbow.history VALUES ('01a2d64c-deda-7ed9-9455-52fd32fcdb73', 3, '{"at":1798891691741142,"entries":[{"kind":"call","step":"ship","op":"do","outcome":"no_effect","attempt":1,"started":1798891691741076,"message":"connection refused"},{"kind":"stuck","step":"ship","code":"out_of_attempts","message":"gave up after attempt 1: connection refused"}],"records":[{"id":"ship","phase":"active","op":"do","turn":1,"stuck":{"step":"ship","code":"out_of_attempts","message":"gave up after attempt 1: connection refused"},"stuck_at":1798891691741142,"since":1798891691740764,"attempts":1,"spent":1,"began":1798891691741076,"error":"connection refused"}]}', NULL);
INSERT INTO oxbow.history VALUES ('01a2d64c-decc-772f-a487-51915150c62a', 4, '{"at":1798891691923564,"entries":[{"kind":"resolved","code":"abandon","message":"shipped by hand","actor":"operator"},{"kind":"ended","code":"abandoned"}],"head":{"past_pivot":true,"top":"reserve","ending":"abandoned","ended_at":1798891691923564,"abandoned":{"cause":{"step":"ship","code":"abandoned","message":"shipped by hand"},"owed":["ship"]}},"records":[{"id":"ship","phase":"unsent","turn":2,"stuck_at":1798891691728156,"attempts":1,"spent":1,"error":"connection refused"}]}', NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de11-7385-95ef-6ac28300dd0b', 3, '2027-01-02 12:08:11.54815+00', NULL, 1, false, true, false, 'order', 'running', 'capture', '{23}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de10-7a18-bba6-9280f27a1782', 2, '2027-01-02 12:08:11.547287+00', NULL, 1, false, true, false, 'order', 'running', 'authorize', '{24}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de1a-733b-8c40-d481471e5cc7', 2, '2027-01-02 12:08:11.552292+00', NULL, 1, true, false, false, 'approved', 'running', 'approve', '{27}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de10-7f16-9180-258c27103246', 3, '2027-01-02 12:08:11.55219+00', NULL, 1, false, true, false, 'order', 'running', 'capture', '{29}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de1e-7deb-856c-075bff50ab75', 1, '2027-01-02 12:08:11.550869+00', NULL, 1, false, true, false, 'approved', 'running', 'authorize', '{45}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de15-7d37-9934-d19b97831c57', 1, '2027-01-02 12:08:21.556648+00', NULL, 1, false, false, false, 'delayed', 'running', 'capture', '{30}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de0c-75d7-8ac4-3b2207141467', 0, '2027-01-02 12:08:11.532364+00', NULL, 1, false, false, false, 'unserved', 'running', 'capture', '{37}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de10-736c-8ea0-6511242713dc', 0, '2027-01-02 12:08:21.53584+00', NULL, 1, false, false, false, 'order', 'running', 'reserve', '{38}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de1d-73df-b46f-b86d1a805010', 2, '2027-01-02 12:08:11.555495+00', NULL, 1, true, false, false, 'expiring', 'running', 'approve', '{31}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de36-759d-bf55-d915961ca22f', 4, '2027-01-02 12:08:11.580841+00', '2125-12-09 12:08:11.577968+00', 1, true, false, false, 'locked', 'running', 'approve', '{35}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de49-7010-84ae-ae5f71f8c31f', 2, '2027-01-02 12:08:11.59598+00', NULL, 1, false, false, false, 'locked', 'running', '$locks', '{}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de4d-7431-a5ed-b59a7069ce25', 2, '2027-01-02 12:08:11.601271+00', NULL, 1, false, false, false, 'shipped', 'running', 'ship', '{51}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de56-7185-a973-ef7378548be4', 4, '2027-01-02 12:08:11.611864+00', NULL, 1, false, true, false, 'branched', 'running', 'car', '{61,62}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de53-7f16-b3c7-ca8fc33898da', 4, '2027-01-02 12:08:11.617795+00', NULL, 1, false, true, false, 'fanned', 'running', 'ticket', '{64}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de58-7ae9-865d-f9a3673f3871', 2, '2027-01-02 12:08:11.621007+00', NULL, 1, false, false, false, 'order', 'running', 'capture', '{66}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de59-7c45-8da1-6fdf0f9e4fb5', 4, '2027-01-02 12:08:11.621021+00', NULL, 1, false, true, false, 'order', 'compensating', 'authorize', '{68}', 'refused', 'refused');
INSERT INTO oxbow.live VALUES ('01a2d64c-de5a-7876-9c20-f9e2b4ae7551', 4, '2027-01-02 12:08:11.620992+00', NULL, 1, false, true, false, 'order', 'running', 'capture', '{69}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de7c-773b-b5b6-109379537077', 3, '2027-01-02 12:08:11.668285+00', NULL, 1, false, true, false, 'once', 'running', 'capture', '{184}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-deb1-7ab8-9d1a-d68c910157ad', 3, '2027-01-02 12:08:11.718716+00', NULL, 1, true, false, false, 'reviewed', 'stuck', 'approve', '{}', 'rejected', 'turned down');
INSERT INTO oxbow.live VALUES ('01a2d64c-dec7-713b-9e28-b72fa63f9890', 1, '2027-01-02 12:08:11.726192+00', NULL, 1, true, false, false, 'once', 'stuck', 'reserve', '{}', 'broken', 'the input does not fit the saga: the value is a number that does not fit; use a string; cancel the saga and enqueue it again under a new ref');
INSERT INTO oxbow.live VALUES ('01a2d64c-deda-7ed9-9455-52fd32fcdb73', 3, '2027-01-02 12:08:11.741142+00', NULL, 1, true, false, false, 'once', 'stuck', 'ship', '{}', 'out_of_attempts', 'gave up after attempt 1: connection refused');
INSERT INTO oxbow.live VALUES ('01a2d64c-de9b-70e9-9637-9de27def4668', 1, '2027-01-02 12:08:11.675056+00', '2027-01-02 12:08:21.675056+00', 1, false, true, false, 'timed', 'running', 'reserve', '{75}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de99-7974-9213-f4f5ab4d6e57', 5, '2027-01-02 12:08:11.677748+00', NULL, 1, false, true, false, 'order', 'running', 'finally', '{76}', NULL, NULL);
INSERT INTO oxbow.live VALUES ('01a2d64c-de9c-7010-8f42-092f668811ff', 2, '2027-01-02 12:08:11.694399+00', NULL, 1, true, false, false, 'once', 'stuck', 'capture', '{}', 'in_doubt', 'gave up after attempt 1: no reply');
INSERT INTO oxbow.live VALUES ('01a2d64c-de9d-7f3f-8e37-4bfabb7ff87e', 3, '2027-01-02 12:08:11.700857+00', NULL, 1, true, false, false, 'once', 'stuck', 'ship', '{}', 'out_of_attempts', 'gave up after attempt 1: connection refused');
INSERT INTO oxbow.live VALUES ('01a2d64c-dea1-7fa1-960f-5604477264d8', 1, '2027-01-02 12:08:11.697115+00', NULL, 1, true, false, false, 'forgetful', 'stuck', 'capture', '{}', 'key_expired', 'the call is in doubt and was first sent over 1ms ago, so the service may have forgotten its key');
INSERT INTO oxbow.live VALUES ('01a2d64c-deae-789b-8ed0-08ab3a4fe2a2', 2, '2027-01-02 12:08:11.706276+00', NULL, 1, true, false, false, 'unreviewed', 'stuck', 'approve', '{}', 'expired', 'no signal came within 1ms');
INSERT INTO oxbow.live VALUES ('01a2d64c-dea0-7a3d-ac1a-38a2d8f5b145', 3, '2027-01-02 12:08:11.709227+00', NULL, 1, true, false, false, 'hasty', 'stuck', 'ship', '{}', 'out_of_time', 'its deadline passed: connection refused');
INSERT INTO oxbow.live VALUES ('01a2d64c-dea7-7d89-9a24-a3e082c615d8', 4, '2027-01-02 12:08:11.711228+00', NULL, 1, true, false, false, 'order', 'stuck', 'authorize', '{}', 'undo_refused', 'refused');
INSERT INTO oxbow.locks VALUES ('account', 1, '01a2d64c-de36-759d-bf55-d915961ca22f', '2027-01-02 12:08:11.577373+00', '2125-12-09 12:08:11.577968+00');
INSERT INTO oxbow.locks VALUES ('account', 2, '01a2d64c-de49-7010-84ae-ae5f71f8c31f', '2027-01-02 12:08:11.599098+00', NULL);
INSERT INTO oxbow.notes OVERRIDING SYSTEM VALUE VALUES (1, '2027-01-02 12:08:12.006619+00', '01a2d64c-de9c-7010-8f42-092f668811ff', '01a2d64c-de9c-7010-8f42-092f668811ff', 'operator', 'payments team', 'payments team owns it');
INSERT INTO oxbow.notes OVERRIDING SYSTEM VALUE VALUES (2, '2027-01-02 12:08:12.007436+00', '01a2d64c-de9c-7010-8f42-092f668811ff', '01a2d64c-de9c-7010-8f42-092f668811ff', 'operator', NULL, 'asked the provider');
INSERT INTO oxbow.notices VALUES ('69af95cb-c889-48e8-b56a-3694f7336844', 11, 'stuck', '01a2d64c-dec7-713b-9e28-b72fa63f9890', 'once', 1, 'reserve', 'broken', 'the input does not fit the saga: the value is a number that does not fit; use a string; cancel the saga and enqueue it again under a new ref', false, 1, '2027-01-02 12:08:11.726415+00', '2027-01-02 12:08:11.909047+00', NULL, 0, NULL, '2027-01-02 12:08:11.909047+00', 0, 0, NULL);
INSERT INTO oxbow.notices VALUES ('886dab70-6889-4e9d-83e1-7ec3488555d6', 6, 'stuck', '01a2d64c-de9d-7f3f-8e37-4bfabb7ff87e', 'once', 1, 'ship', 'out_of_attempts', 'gave up after attempt 1: connection refused', false, 1, '2027-01-02 12:08:11.703274+00', '2027-01-02 12:08:11.909047+00', NULL, 0, NULL, '2027-01-02 12:08:11.909047+00', 0, 0, NULL);
INSERT INTO oxbow.notices VALUES ('171768f4-3fa8-4855-bdee-ea7a26e16e93', 8, 'stuck', '01a2d64c-dea0-7a3d-ac1a-38a2d8f5b145', 'hasty', 1, 'ship', 'out_of_time', 'its deadline passed: connection refused', false, 1, '2027-01-02 12:08:11.713635+00', '2027-01-02 12:08:11.909047+00', NULL, 0, NULL, '2027-01-02 12:08:11.909047+00', 0, 0, NULL);
INSERT INTO oxbow.notices VALUES ('4a2b3d17-264b-4c61-ba36-42a22e965717', 4, 'stuck', '01a2d64c-de9c-7010-8f42-092f668811ff', 'once', 1, 'capture', 'in_doubt', 'gave up after attempt 1: no reply', false, 1, '2027-01-02 12:08:11.695514+00', '2027-01-02 12:08:11.909047+00', NULL, 0, NULL, '2027-01-02 12:08:11.909047+00', 0, 0, NULL);
INSERT INTO oxbow.notices VALUES ('eea6329c-0a27-4877-86d8-b9ce0e827cb1', 9, 'stuck', '01a2d64c-dea7-7d89-9a24-a3e082c615d8', 'order', 1, 'authorize', 'undo_refused', 'refused', false, 1, '2027-01-02 12:08:11.713635+00', '2027-01-02 12:08:11.909047+00', NULL, 0, NULL, '2027-01-02 12:08:11.909047+00', 0, 0, NULL);
INSERT INTO oxbow.notices VALUES ('6434d329-936d-4f0b-90c3-e32e47476774', 12, 'stuck', '01a2d64c-decc-772f-a487-51915150c62a', 'once', 1, 'ship', 'out_of_attempts', 'gave up after attempt 1: connection refused', false, 1, '2027-01-02 12:08:11.72828+00', '2027-01-02 12:08:11.909047+00', NULL, 0, NULL, '2027-01-02 12:08:11.909047+00', 0, 0, NULL);
INSERT INTO oxbow.notices VALUES ('41166d5f-5c65-4de6-8ff8-b69bb4e3018b', 13, 'stuck', '01a2d64c-deda-7ed9-9455-52fd32fcdb73', 'once', 1, 'ship', 'out_of_attempts', 'gave up after attempt 1: connection refused', false, 1, '2027-01-02 12:08:11.741242+00', '2027-01-02 12:08:11.909047+00', NULL, 0, NULL, '2027-01-02 12:08:11.909047+00', 0, 0, NULL);
INSERT INTO oxbow.notices VALUES ('733c90c9-0096-487f-a740-ff2e5dd51c4c', 10, 'stuck', '01a2d64c-deb1-7ab8-9d1a-d68c910157ad', 'reviewed', 1, 'approve', 'rejected', 'turned down', false, 1, '2027-01-02 12:08:11.718858+00', '2027-01-02 12:08:11.909047+00', NULL, 0, NULL, '2027-01-02 12:08:11.909047+00', 0, 0, NULL);
INSERT INTO oxbow.notices VALUES ('4cbcfa35-2a53-43e0-a4e1-6fc7d2e59e68', 7, 'stuck', '01a2d64c-deae-789b-8ed0-08ab3a4fe2a2', 'unreviewed', 1, 'approve', 'expired', 'no signal came within 1ms', false, 1, '2027-01-02 12:08:11.709314+00', '2027-01-02 12:08:11.909047+00', NULL, 0, NULL, '2027-01-02 12:08:11.909047+00', 0, 0, NULL);
INSERT INTO oxbow.notices VALUES ('1fa2b022-688e-43e1-bece-f5b4a574b3d1', 5, 'stuck', '01a2d64c-dea1-7fa1-960f-5604477264d8', 'forgetful', 1, 'capture', 'key_expired', 'the call is in doubt and was first sent over 1ms ago, so the service may have forgotten its key', false, 1, '2027-01-02 12:08:11.699663+00', '2027-01-02 12:08:11.909047+00', NULL, 0, NULL, '2027-01-02 12:08:11.909047+00', 0, 0, NULL);
INSERT INTO oxbow.notices VALUES ('55ee75dd-7da5-42ef-a6bc-09e55ace5a8f', 2, 'contradicted', '01a2d64c-ddce-7b9d-97c0-5f26ee5a7eda', 'order', 1, 'capture', 'failed', 'it was settled as done, and is now reported refused: refused', false, 1, '2027-01-02 12:08:11.52272+00', '2027-01-02 12:08:11.909047+00', NULL, 0, NULL, '2027-01-02 12:08:11.909047+00', 0, 0, NULL);
INSERT INTO oxbow.notices VALUES ('f5d560ac-adca-43d8-a000-96d50ce35df8', 1, 'stuck', '01a2d64c-dd9c-707a-8717-0001109b5a85', 'once', 1, 'ship', 'out_of_attempts', 'gave up after attempt 1: connection refused', false, 1, '2027-01-02 12:08:11.461583+00', '2027-01-02 12:08:11.909047+00', '2027-01-02 12:08:11.909047+00', 0, NULL, '2027-01-02 12:08:11.909047+00', 0, 0, NULL);
INSERT INTO oxbow.notices VALUES ('0da36aa4-ca37-489f-9a7b-89bcb80e60ee', 3, 'stuck', '01a2d64c-de7c-773b-b5b6-109379537077', 'once', 1, 'capture', 'in_doubt', 'gave up after attempt 1: no reply', false, 1, '2027-01-02 12:08:11.655194+00', '2027-01-02 12:08:11.909047+00', '2027-01-02 12:08:11.909047+00', 0, NULL, '2027-01-02 12:08:11.909047+00', 0, 0, NULL);
INSERT INTO oxbow.outbox_events OVERRIDING SYSTEM VALUE VALUES (2, '2027-01-02 12:08:11.315767+00', 1, 'parked', '01a2d64c-dd32-71d6-bd27-ebc7b90e7faa', 'orders', '', '', NULL, '2');
INSERT INTO oxbow.outbox_events OVERRIDING SYSTEM VALUE VALUES (4, '2027-01-02 12:08:11.341247+00', 1, 'waiting', '01a2d64c-dd4c-7e58-ae76-8c318798535b', 'orders', '', '', NULL, '4');
INSERT INTO oxbow.outbox_held VALUES (1, '2027-01-02 12:08:11.313638+00', 1, 'parked', '01a2d64c-dd30-7983-a74d-4b74045c4817', 'orders', '', '', NULL, '1', 1, 0, '2027-01-02 12:08:11.318802+00', NULL, 'the event cannot be published');
INSERT INTO oxbow.outbox_held VALUES (3, '2027-01-02 12:08:11.316115+00', 1, 'retrying', '01a2d64c-dd33-7e76-8c9d-65a9ae31f5ab', 'orders', '', '', NULL, '3', 1, 0, '2027-01-02 12:08:11.318802+00', '2027-01-02 12:08:11.612656+00', 'no reply');
INSERT INTO oxbow.oxbow_migrations VALUES ('river', 1, '2027-01-02 12:08:11.187878+00');
INSERT INTO oxbow.oxbow_migrations VALUES ('river', 2, '2027-01-02 12:08:11.192942+00');
INSERT INTO oxbow.oxbow_migrations VALUES ('river', 3, '2027-01-02 12:08:11.20014+00');
INSERT INTO oxbow.oxbow_migrations VALUES ('river', 4, '2027-01-02 12:08:11.201176+00');
INSERT INTO oxbow.oxbow_migrations VALUES ('river', 5, '2027-01-02 12:08:11.204562+00');
INSERT INTO oxbow.oxbow_migrations VALUES ('river', 6, '2027-01-02 12:08:11.210173+00');
INSERT INTO oxbow.oxbow_migrations VALUES ('river', 7, '2027-01-02 12:08:11.211578+00');
INSERT INTO oxbow.oxbow_migrations VALUES ('river', 8, '2027-01-02 12:08:11.21626+00');
INSERT INTO oxbow.oxbow_migrations VALUES ('sagas', 1, '2027-01-02 12:08:11.217472+00');
INSERT INTO oxbow.oxbow_migrations VALUES ('sagas', 2, '2027-01-02 12:08:11.235587+00');
INSERT INTO oxbow.oxbow_migrations VALUES ('sagas', 3, '2027-01-02 12:08:11.246004+00');
INSERT INTO oxbow.oxbow_migrations VALUES ('sagas', 4, '2027-01-02 12:08:11.24875+00');
INSERT INTO oxbow.oxbow_migrations VALUES ('participant', 1, '2027-01-02 12:08:11.250479+00');
INSERT INTO oxbow.oxbow_migrations VALUES ('outbox', 1, '2027-01-02 12:08:11.253926+00');
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.277092+00', 'done', 'done', '\x230d8358dc8e8890b4c58deeb62912ee2f20357ae92a5cc861b98e68fe31acb5', '\x22666972737422', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.298032+00', 'refused', 'refused', '\x230d8358dc8e8890b4c58deeb62912ee2f20357ae92a5cc861b98e68fe31acb5', '\x22666972737422', '\x7b22636f6465223a226465636c696e6564222c226d657373616765223a226465636c696e656420627920776562686f6f6b227d');
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.307519+00', 'pending', 'pending', '\x230d8358dc8e8890b4c58deeb62912ee2f20357ae92a5cc861b98e68fe31acb5', '\x22666972737422', '\x7b227265636865636b223a333132323036343030303030303030303030307d');
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.311721+00', 'tombstone', 'blocked', NULL, NULL, NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.429005+00', '01a2d64c-dd93-76b4-981e-fb1c93751502:reserve', 'done', NULL, '\x2272657365727665206f6620636f6d706c6574656420e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.430588+00', '01a2d64c-dd9c-707a-8717-0001109b5a85:reserve', 'done', NULL, '\x2272657365727665206f66206162616e646f6e656420e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.447865+00', '01a2d64c-dd99-7d26-9632-9cb4f53be607:reserve', 'undone', NULL, NULL, NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.495706+00', '01a2d64c-ddce-7b9d-97c0-5f26ee5a7eda:reserve', 'done', NULL, '\x2272657365727665206f6620636f6e74726164696374656420e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.54389+00', '01a2d64c-de11-7385-95ef-6ac28300dd0b:reserve', 'done', NULL, '\x2272657365727665206f662070656e64696e6720756e74696c20736574746c656420e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.546208+00', '01a2d64c-de10-7a18-bba6-9280f27a1782:reserve', 'done', NULL, '\x2272657365727665206f66206261636b6f666620696e20646f75627420e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.547725+00', '01a2d64c-de10-7f16-9180-258c27103246:reserve', 'done', NULL, '\x2272657365727665206f662070656e64696e6720756e74696c207265636865636b656420e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.552403+00', '01a2d64c-de1d-73df-b46f-b86d1a805010:reserve', 'done', NULL, '\x2272657365727665206f662061776169742074686174206578706972657320e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.550926+00', '01a2d64c-de15-7d37-9934-d19b97831c57:reserve', 'done', NULL, '\x2272657365727665206f662064656c617920e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.579521+00', '01a2d64c-de36-759d-bf55-d915961ca22f:reserve', 'done', NULL, '\x2272657365727665206f66206c6f636b20686f6c64657220e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.612066+00', '01a2d64c-de59-7c45-8da1-6fdf0f9e4fb5:reserve', 'done', NULL, '\x2272657365727665206f6620636f6d70656e736174696e6720e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.616528+00', '01a2d64c-de5a-7876-9c20-f9e2b4ae7551:reserve', 'done', NULL, '\x2272657365727665206f662070656e64696e672063616e63656c20e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.612359+00', '01a2d64c-de58-7ae9-865d-f9a3673f3871:reserve', 'done', NULL, '\x2272657365727665206f6620756e6465722061206465616420776f726b657220e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.646301+00', '01a2d64c-de7c-773b-b5b6-109379537077:reserve', 'done', NULL, '\x2272657365727665206f66206d61726b6564206e6f7420646f6e6520e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.675843+00', '01a2d64c-de99-7974-9213-f4f5ab4d6e57:reserve', 'done', NULL, '\x2272657365727665206f662066696e616c6c79206f77656420e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.690501+00', '01a2d64c-de9c-7010-8f42-092f668811ff:reserve', 'done', NULL, '\x2272657365727665206f6620696e20646f75627420e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.694303+00', '01a2d64c-de9d-7f3f-8e37-4bfabb7ff87e:reserve', 'done', NULL, '\x2272657365727665206f66206f7574206f6620617474656d70747320e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.696292+00', '01a2d64c-dea7-7d89-9a24-a3e082c615d8:reserve', 'done', NULL, '\x2272657365727665206f6620756e646f207265667573656420e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.726237+00', '01a2d64c-decc-772f-a487-51915150c62a:reserve', 'done', NULL, '\x2272657365727665206f662062756c6b20646f6e6520e29c9322', NULL);
INSERT INTO oxbow.processed_requests VALUES ('2027-01-02 12:08:11.740111+00', '01a2d64c-deda-7ed9-9455-52fd32fcdb73:reserve', 'done', NULL, '\x2272657365727665206f662062756c6b20746f20636f6d6520e29c9322', NULL);
INSERT INTO oxbow.purge_horizon VALUES (true, '-infinity');
INSERT INTO oxbow.river_job VALUES (37, 'available', 0, 25, NULL, '2027-01-02 12:08:11.531333+00', NULL, '2027-01-02 12:08:11.532364+00', 2, '{"saga": "01a2d64c-de0c-75d7-8ac4-3b2207141467"}', NULL, NULL, 'oxbow_step', '{}', 'sunserved-v1-17d50adca8e1', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (38, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.536098+00', NULL, '2027-01-02 12:08:21.53584+00', 2, '{"saga": "01a2d64c-de10-736c-8ea0-6511242713dc"}', NULL, NULL, 'oxbow_step', '{}', 'sorder-v1-3eeb7e96e59c', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (23, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.554728+00', NULL, '2028-01-02 12:08:11.552091+00', 1, '{"saga": "01a2d64c-de11-7385-95ef-6ac28300dd0b"}', NULL, NULL, 'oxbow_step', '{}', 'sorder-v1-3eeb7e96e59c', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (24, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.554728+00', NULL, '2027-01-02 12:08:21.552178+00', 1, '{"saga": "01a2d64c-de10-7a18-bba6-9280f27a1782"}', NULL, NULL, 'oxbow_step', '{}', 'sorder-v1-3eeb7e96e59c', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (27, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.560684+00', NULL, '2125-12-09 12:08:11.552292+00', 1, '{"saga": "01a2d64c-de1a-733b-8c40-d481471e5cc7"}', NULL, NULL, 'oxbow_step', '{}', 'sapproved-v1-2687f86ed678', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (29, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.560684+00', NULL, '2027-01-02 12:08:21.55633+00', 1, '{"saga": "01a2d64c-de10-7f16-9180-258c27103246"}', NULL, NULL, 'oxbow_step', '{}', 'sorder-v1-3eeb7e96e59c', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (30, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.560684+00', NULL, '2027-01-02 12:08:21.556648+00', 1, '{"saga": "01a2d64c-de15-7d37-9934-d19b97831c57"}', NULL, NULL, 'oxbow_step', '{}', 'sdelayed-v1-16d79713fa05', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (31, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.563017+00', NULL, '2027-01-02 12:08:21.555495+00', 1, '{"saga": "01a2d64c-de1d-73df-b46f-b86d1a805010"}', NULL, NULL, 'oxbow_step', '{}', 'sexpiring-v1-1817073d95f4', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (35, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.581755+00', NULL, '2125-12-09 12:08:11.580841+00', 1, '{"saga": "01a2d64c-de36-759d-bf55-d915961ca22f"}', NULL, NULL, 'oxbow_step', '{}', 'slocked-v1-14493f5f5470', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (51, 'pending', 0, 25, NULL, '2027-01-02 12:08:11.603197+00', NULL, '2027-01-02 12:08:11.60203+00', 1, '{"held": "carrier", "saga": "01a2d64c-de4d-7431-a5ed-b59a7069ce25", "queue": "sshipped-v1-698310fadbfa"}', NULL, NULL, 'oxbow_step', '{}', 'held:carrier:2cd6d7fbdf8c9d25', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (61, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.620379+00', NULL, '2028-01-02 12:08:11.617738+00', 1, '{"saga": "01a2d64c-de56-7185-a973-ef7378548be4"}', NULL, NULL, 'oxbow_step', '{}', 'sbranched-v1-fcd4f4a11eb3', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (62, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.620379+00', NULL, '2028-01-02 12:08:11.617738+00', 1, '{"saga": "01a2d64c-de56-7185-a973-ef7378548be4"}', NULL, NULL, 'oxbow_step', '{}', 'sbranched-v1-fcd4f4a11eb3', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (184, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.67032+00', NULL, '2027-01-02 12:08:21.650758+00', 1, '{"saga": "01a2d64c-de7c-773b-b5b6-109379537077"}', NULL, NULL, 'oxbow_step', '{}', 'sonce-v1-200651a8b2d5', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (75, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.679727+00', NULL, '2028-01-02 12:08:11.67853+00', 1, '{"saga": "01a2d64c-de9b-70e9-9637-9de27def4668"}', NULL, NULL, 'oxbow_step', '{}', 'stimed-v1-2fa598562b74', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (76, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.679727+00', NULL, '2027-01-02 12:08:21.679501+00', 1, '{"saga": "01a2d64c-de99-7974-9213-f4f5ab4d6e57"}', NULL, NULL, 'oxbow_step', '{}', 'sorder-v1-3eeb7e96e59c', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (45, 'scheduled', 0, 25, '2027-01-02 12:08:11.553862+00', '2027-01-02 12:08:11.550825+00', NULL, '2027-01-02 12:08:21.556389+00', 2, '{"saga": "01a2d64c-de1e-7deb-856c-075bff50ab75"}', '{localhost-1-MX27DAF4}', NULL, 'oxbow_step', '{"snoozes": 1}', 'sapproved-v1-2687f86ed678', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (64, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.623679+00', NULL, '2027-01-02 12:08:21.620972+00', 1, '{"saga": "01a2d64c-de53-7f16-b3c7-ca8fc33898da"}', NULL, NULL, 'oxbow_step', '{}', 'sfanned-v1-5179ffa71ca9', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (66, 'running', 1, 25, '2027-01-02 12:08:11.623679+00', '2027-01-02 12:08:11.623679+00', NULL, '2027-01-02 12:08:11.621007+00', 1, '{"saga": "01a2d64c-de58-7ae9-865d-f9a3673f3871"}', '{localhost-1-MX27DAF4}', NULL, 'oxbow_step', '{}', 'sorder-v1-3eeb7e96e59c', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (68, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.628317+00', NULL, '2027-01-02 12:08:21.624172+00', 1, '{"saga": "01a2d64c-de59-7c45-8da1-6fdf0f9e4fb5"}', NULL, NULL, 'oxbow_step', '{}', 'sorder-v1-3eeb7e96e59c', '{}', NULL, NULL);
INSERT INTO oxbow.river_job VALUES (69, 'scheduled', 0, 25, NULL, '2027-01-02 12:08:11.628317+00', NULL, '2028-01-02 12:08:11.624208+00', 1, '{"saga": "01a2d64c-de5a-7876-9c20-f9e2b4ae7551"}', NULL, NULL, 'oxbow_step', '{}', 'sorder-v1-3eeb7e96e59c', '{}', NULL, NULL);
INSERT INTO oxbow.river_migration VALUES ('main', 1, '2027-01-02 12:08:11.187878+00');
INSERT INTO oxbow.river_migration VALUES ('main', 2, '2027-01-02 12:08:11.192942+00');
INSERT INTO oxbow.river_migration VALUES ('main', 3, '2027-01-02 12:08:11.20014+00');
INSERT INTO oxbow.river_migration VALUES ('main', 4, '2027-01-02 12:08:11.201176+00');
INSERT INTO oxbow.river_migration VALUES ('main', 5, '2027-01-02 12:08:11.204562+00');
INSERT INTO oxbow.river_migration VALUES ('main', 6, '2027-01-02 12:08:11.210173+00');
INSERT INTO oxbow.river_migration VALUES ('main', 7, '2027-01-02 12:08:11.211578+00');
INSERT INTO oxbow.river_migration VALUES ('main', 8, '2027-01-02 12:08:11.21626+00');
INSERT INTO oxbow.river_queue VALUES ('sunserved-v1-17d50adca8e1', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.356649+00');
INSERT INTO oxbow.river_queue VALUES ('sorder-v1-3eeb7e96e59c', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.384233+00');
INSERT INTO oxbow.river_queue VALUES ('stimed-v1-2fa598562b74', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.385282+00');
INSERT INTO oxbow.river_queue VALUES ('sunreviewed-v1-43100289640d', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.385395+00');
INSERT INTO oxbow.river_queue VALUES ('sforgetful-v1-43a9a399c9a5', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.385504+00');
INSERT INTO oxbow.river_queue VALUES ('sonce-v1-200651a8b2d5', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.385557+00');
INSERT INTO oxbow.river_queue VALUES ('sreviewed-v1-e4f934f321eb', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.385591+00');
INSERT INTO oxbow.river_queue VALUES ('sfanned-v1-5179ffa71ca9', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.385632+00');
INSERT INTO oxbow.river_queue VALUES ('slocked-v1-14493f5f5470', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.385666+00');
INSERT INTO oxbow.river_queue VALUES ('sapproved-v1-2687f86ed678', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.385702+00');
INSERT INTO oxbow.river_queue VALUES ('sdelayed-v1-16d79713fa05', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.38574+00');
INSERT INTO oxbow.river_queue VALUES ('shasty-v1-e0963cbca298', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.399517+00');
INSERT INTO oxbow.river_queue VALUES ('sshipped-v1-698310fadbfa', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.39999+00');
INSERT INTO oxbow.river_queue VALUES ('sbranched-v1-fcd4f4a11eb3', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.400092+00');
INSERT INTO oxbow.river_queue VALUES ('sexpiring-v1-1817073d95f4', '2027-01-02 12:08:11.356649+00', '{}', NULL, '2027-01-02 12:08:11.400144+00');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-dd93-76b4-981e-fb1c93751502', '2027-01-02 12:08:11.411418+00', '2027-01-02 12:08:11.411418+00', 1, 1, true, 'order', 'completed', NULL, '\x22636f6d706c6574656422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-dd99-7d26-9632-9cb4f53be607', '2027-01-02 12:08:11.417821+00', '2027-01-02 12:08:11.417821+00', 2, 1, true, 'order', 'compensated', NULL, '\x22636f6d70656e736174656422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-dd9c-707a-8717-0001109b5a85', '2027-01-02 12:08:11.420029+00', '2027-01-02 12:08:11.420029+00', 3, 1, true, 'once', 'abandoned', NULL, '\x226162616e646f6e656422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-ddce-7b9d-97c0-5f26ee5a7eda', '2027-01-02 12:08:11.470725+00', '2027-01-02 12:08:11.470725+00', 36, 1, true, 'order', 'contradicted', NULL, '\x22636f6e74726164696374656422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de0c-75d7-8ac4-3b2207141467', '2027-01-02 12:08:11.532364+00', '2027-01-02 12:08:11.532364+00', 37, 1, true, 'unserved', 'queued', NULL, '\x2271756575656422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de10-736c-8ea0-6511242713dc', '2027-01-02 12:08:11.536213+00', '2027-01-02 12:08:21.53584+00', 38, 1, true, 'order', 'later start', NULL, '\x226c6174657220737461727422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de10-7a18-bba6-9280f27a1782', '2027-01-02 12:08:11.53663+00', '2027-01-02 12:08:11.53663+00', 39, 1, true, 'order', 'backoff in doubt', NULL, '\x226261636b6f666620696e20646f75627422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de10-7f16-9180-258c27103246', '2027-01-02 12:08:11.536942+00', '2027-01-02 12:08:11.536942+00', 40, 1, true, 'order', 'pending until rechecked', NULL, '\x2270656e64696e6720756e74696c207265636865636b656422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de11-7385-95ef-6ac28300dd0b', '2027-01-02 12:08:11.537219+00', '2027-01-02 12:08:11.537219+00', 41, 1, true, 'order', 'pending until settled', NULL, '\x2270656e64696e6720756e74696c20736574746c656422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de15-7d37-9934-d19b97831c57', '2027-01-02 12:08:11.541825+00', '2027-01-02 12:08:11.541825+00', 42, 1, true, 'delayed', 'delay', NULL, '\x2264656c617922');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de1a-733b-8c40-d481471e5cc7', '2027-01-02 12:08:11.546201+00', '2027-01-02 12:08:11.546201+00', 43, 1, true, 'approved', 'await', NULL, '\x22617761697422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de1d-73df-b46f-b86d1a805010', '2027-01-02 12:08:11.549241+00', '2027-01-02 12:08:11.549241+00', 44, 1, true, 'expiring', 'await that expires', NULL, '\x2261776169742074686174206578706972657322');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de1e-7deb-856c-075bff50ab75', '2027-01-02 12:08:11.550869+00', '2027-01-02 12:08:11.550869+00', 45, 1, true, 'approved', 'early signal', NULL, '\x226561726c79207369676e616c22');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de36-759d-bf55-d915961ca22f', '2027-01-02 12:08:11.57435+00', '2027-01-02 12:08:11.57435+00', 47, 1, true, 'locked', 'lock holder', NULL, '\x226c6f636b20686f6c64657222');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de49-7010-84ae-ae5f71f8c31f', '2027-01-02 12:08:11.593003+00', '2027-01-02 12:08:11.593003+00', 48, 1, true, 'locked', 'lock waiter', NULL, '\x226c6f636b2077616974657222');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de4d-7431-a5ed-b59a7069ce25', '2027-01-02 12:08:11.597261+00', '2027-01-02 12:08:11.597261+00', 177, 1, true, 'shipped', 'held for a paused service', NULL, '\x2268656c6420666f72206120706175736564207365727669636522');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de53-7f16-b3c7-ca8fc33898da', '2027-01-02 12:08:11.603942+00', '2027-01-02 12:08:11.603942+00', 178, 1, true, 'fanned', 'mid fan-out', NULL, '\x226d69642066616e2d6f757422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de56-7185-a973-ef7378548be4', '2027-01-02 12:08:11.606094+00', '2027-01-02 12:08:11.606094+00', 179, 1, true, 'branched', 'parallel branches', NULL, '\x22706172616c6c656c206272616e6368657322');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de58-7ae9-865d-f9a3673f3871', '2027-01-02 12:08:11.608681+00', '2027-01-02 12:08:11.608681+00', 180, 1, true, 'order', 'under a dead worker', NULL, '\x22756e6465722061206465616420776f726b657222');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de59-7c45-8da1-6fdf0f9e4fb5', '2027-01-02 12:08:11.609766+00', '2027-01-02 12:08:11.609766+00', 181, 1, true, 'order', 'compensating', NULL, '\x22636f6d70656e736174696e6722');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de5a-7876-9c20-f9e2b4ae7551', '2027-01-02 12:08:11.610528+00', '2027-01-02 12:08:11.610528+00', 182, 1, true, 'order', 'pending cancel', NULL, '\x2270656e64696e672063616e63656c22');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de7c-773b-b5b6-109379537077', '2027-01-02 12:08:11.644451+00', '2027-01-02 12:08:11.644451+00', 183, 1, true, 'once', 'marked not done', NULL, '\x226d61726b6564206e6f7420646f6e6522');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de99-7974-9213-f4f5ab4d6e57', '2027-01-02 12:08:11.67359+00', '2027-01-02 12:08:11.67359+00', 216, 1, true, 'order', 'finally owed', NULL, '\x2266696e616c6c79206f77656422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de9b-70e9-9637-9de27def4668', '2027-01-02 12:08:11.675056+00', '2027-01-02 12:08:11.675056+00', 217, 1, true, 'timed', 'deadline to come', NULL, '\x22646561646c696e6520746f20636f6d6522');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de9c-7010-8f42-092f668811ff', '2027-01-02 12:08:11.676003+00', '2027-01-02 12:08:11.676003+00', 218, 1, true, 'once', 'in doubt', NULL, '\x22696e20646f75627422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-de9d-7f3f-8e37-4bfabb7ff87e', '2027-01-02 12:08:11.677952+00', '2027-01-02 12:08:11.677952+00', 219, 1, true, 'once', 'out of attempts', NULL, '\x226f7574206f6620617474656d70747322');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-dea0-7a3d-ac1a-38a2d8f5b145', '2027-01-02 12:08:11.680639+00', '2027-01-02 12:08:11.680639+00', 220, 1, true, 'hasty', 'out of time', NULL, '\x226f7574206f662074696d6522');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-dea1-7fa1-960f-5604477264d8', '2027-01-02 12:08:11.681976+00', '2027-01-02 12:08:11.681976+00', 221, 1, true, 'forgetful', 'key expired', NULL, '\x226b6579206578706972656422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-dea7-7d89-9a24-a3e082c615d8', '2027-01-02 12:08:11.687845+00', '2027-01-02 12:08:11.687845+00', 222, 1, true, 'order', 'undo refused', NULL, '\x22756e646f207265667573656422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-deae-789b-8ed0-08ab3a4fe2a2', '2027-01-02 12:08:11.694537+00', '2027-01-02 12:08:11.694537+00', 223, 1, true, 'unreviewed', 'wait expired', NULL, '\x2277616974206578706972656422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-deb1-7ab8-9d1a-d68c910157ad', '2027-01-02 12:08:11.697669+00', '2027-01-02 12:08:11.697669+00', 224, 1, true, 'reviewed', 'signal rejected', NULL, '\x227369676e616c2072656a656374656422');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-dec7-713b-9e28-b72fa63f9890', '2027-01-02 12:08:11.719076+00', '2027-01-02 12:08:11.719076+00', 226, 1, false, 'once', 'broken input', NULL, '\x3432');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-decc-772f-a487-51915150c62a', '2027-01-02 12:08:11.724448+00', '2027-01-02 12:08:11.724448+00', 227, 1, true, 'once', 'bulk done', NULL, '\x2262756c6b20646f6e6522');
INSERT INTO oxbow.sagas VALUES ('01a2d64c-deda-7ed9-9455-52fd32fcdb73', '2027-01-02 12:08:11.738927+00', '2027-01-02 12:08:11.738927+00', 228, 1, true, 'once', 'bulk to come', NULL, '\x2262756c6b20746f20636f6d6522');
INSERT INTO oxbow.services VALUES ('carrier', '{"pause": {"at": "2027-01-02T12:08:11.363567Z", "actor": "operator", "reason": "maintenance"}, "since": "2027-01-02T12:08:11.419806Z"}', '{}');
INSERT INTO oxbow.signals VALUES ('01a2d64c-de1e-7deb-856c-075bff50ab75', 'approve', '\x74727565', 'operator', NULL, '2027-01-02 12:08:11.572833+00');
INSERT INTO oxbow.signals VALUES ('01a2d64c-deae-789b-8ed0-08ab3a4fe2a2', 'approve', NULL, '', NULL, '2027-01-02 12:08:11.706049+00');
INSERT INTO oxbow.signals VALUES ('01a2d64c-deb1-7ab8-9d1a-d68c910157ad', 'approve', '\x66616c7365', 'operator', NULL, '2027-01-02 12:08:11.716802+00');
INSERT INTO oxbow.tally_log VALUES ('2027-01-02 12:08:11.447657+00', 0.031048, 1, 1, 'order', 'completed', '');
INSERT INTO oxbow.tally_log VALUES ('2027-01-02 12:08:11.467663+00', 0.046525, 1, 1, 'once', 'abandoned', 'ship');
INSERT INTO oxbow.tally_log VALUES ('2027-01-02 12:08:11.48732+00', 0.06929, 1, 1, 'order', 'compensated', 'capture');
INSERT INTO oxbow.tally_log VALUES ('2027-01-02 12:08:11.499999+00', 0.02914, 1, 1, 'order', 'completed', '');
INSERT INTO oxbow.tally_log VALUES ('2027-01-02 12:08:11.927579+00', 0.199116, 1, 1, 'once', 'abandoned', 'ship');
INSERT INTO oxbow.workers VALUES ('localhost-1-MX27DAF4', 'localhost', '{sapproved-v1-2687f86ed678,sbranched-v1-fcd4f4a11eb3,sdelayed-v1-16d79713fa05,sexpiring-v1-1817073d95f4,sfanned-v1-5179ffa71ca9,sforgetful-v1-43a9a399c9a5,shasty-v1-e0963cbca298,slocked-v1-14493f5f5470,sonce-v1-200651a8b2d5,sorder-v1-3eeb7e96e59c,sreviewed-v1-e4f934f321eb,sshipped-v1-698310fadbfa,stimed-v1-2fa598562b74,sunreviewed-v1-43100289640d}', 0, '2027-01-02 12:08:11.38077+00', '2027-01-02 12:08:11.382199+00');
SELECT pg_catalog.setval('oxbow.alerts_id_seq', 13, true);
SELECT pg_catalog.setval('oxbow.audit_id_seq', 12, true);
SELECT pg_catalog.setval('oxbow.bulks_id_seq', 1, true);
SELECT pg_catalog.setval('oxbow.lock_tickets', 2, true);
SELECT pg_catalog.setval('oxbow.notes_id_seq', 2, true);
SELECT pg_catalog.setval('oxbow.outbox_decisions_number_seq', 1, false);
SELECT pg_catalog.setval('oxbow.outbox_events_seq_seq', 4, true);
SELECT pg_catalog.setval('oxbow.river_job_id_seq', 228, true);
SELECT pg_catalog.setval('oxbow.river_notification_id_seq', 1, false);
ALTER TABLE ONLY oxbow.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY oxbow.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY oxbow.bulk_items
    ADD CONSTRAINT bulk_items_pkey PRIMARY KEY (bulk_id, saga_id);
ALTER TABLE ONLY oxbow.bulks
    ADD CONSTRAINT bulks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY oxbow.definitions
    ADD CONSTRAINT definitions_pkey PRIMARY KEY (name, version);
ALTER TABLE ONLY oxbow.definitions
    ADD CONSTRAINT definitions_queue_key UNIQUE (queue);
ALTER TABLE ONLY oxbow.duties
    ADD CONSTRAINT duties_pkey PRIMARY KEY (name);
ALTER TABLE ONLY oxbow.ended
    ADD CONSTRAINT ended_pkey PRIMARY KEY (id);
ALTER TABLE ONLY oxbow.fences
    ADD CONSTRAINT fences_pkey PRIMARY KEY (key);
ALTER TABLE ONLY oxbow.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (saga_id, revision);
ALTER TABLE ONLY oxbow.live
    ADD CONSTRAINT live_pkey PRIMARY KEY (id);
ALTER TABLE ONLY oxbow.locks
    ADD CONSTRAINT locks_pkey PRIMARY KEY (key, ticket);
ALTER TABLE ONLY oxbow.locks
    ADD CONSTRAINT locks_saga_id_key_key UNIQUE (saga_id, key);
ALTER TABLE ONLY oxbow.notes
    ADD CONSTRAINT notes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY oxbow.notices
    ADD CONSTRAINT notices_pkey PRIMARY KEY (id);
ALTER TABLE ONLY oxbow.outbox_decisions
    ADD CONSTRAINT outbox_decisions_pkey PRIMARY KEY (number);
ALTER TABLE ONLY oxbow.outbox_events
    ADD CONSTRAINT outbox_events_pkey PRIMARY KEY (key, seq);
ALTER TABLE ONLY oxbow.outbox_held
    ADD CONSTRAINT outbox_held_pkey PRIMARY KEY (key);
ALTER TABLE ONLY oxbow.outbox_held
    ADD CONSTRAINT outbox_held_seq_key UNIQUE (seq);
ALTER TABLE ONLY oxbow.outbox_lease
    ADD CONSTRAINT outbox_lease_pkey PRIMARY KEY (one);
ALTER TABLE ONLY oxbow.outbox_turns
    ADD CONSTRAINT outbox_turns_pkey PRIMARY KEY (key);
ALTER TABLE ONLY oxbow.oxbow_migrations
    ADD CONSTRAINT oxbow_migrations_pkey PRIMARY KEY (line, version);
ALTER TABLE ONLY oxbow.processed_requests
    ADD CONSTRAINT processed_requests_pkey PRIMARY KEY (key);
ALTER TABLE ONLY oxbow.purge_horizon
    ADD CONSTRAINT purge_horizon_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY oxbow.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY oxbow.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY oxbow.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY oxbow.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY oxbow.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
ALTER TABLE ONLY oxbow.sagas
    ADD CONSTRAINT sagas_pkey PRIMARY KEY (id);
ALTER TABLE ONLY oxbow.sagas
    ADD CONSTRAINT sagas_ref_name_key UNIQUE (ref, name);
ALTER TABLE ONLY oxbow.services
    ADD CONSTRAINT services_pkey PRIMARY KEY (name);
ALTER TABLE ONLY oxbow.signals
    ADD CONSTRAINT signals_pkey PRIMARY KEY (saga_id, step);
ALTER TABLE ONLY oxbow.tally_buckets
    ADD CONSTRAINT tally_buckets_pkey PRIMARY KEY (width, at, name, status, step, bin);
ALTER TABLE ONLY oxbow.tally_totals
    ADD CONSTRAINT tally_totals_pkey PRIMARY KEY (name, version, status, step);
ALTER TABLE ONLY oxbow.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX alerts_cleared ON oxbow.alerts USING btree (cleared_at) WHERE (cleared_at IS NOT NULL);
CREATE INDEX alerts_open ON oxbow.alerts USING btree (kind, id) INCLUDE (name) WHERE (cleared_at IS NULL);
CREATE INDEX alerts_open_notice ON oxbow.alerts USING btree (notice) WHERE ((cleared_at IS NULL) AND (notice IS NOT NULL));
CREATE INDEX alerts_saga ON oxbow.alerts USING btree (saga_id);
CREATE INDEX alerts_unrouted ON oxbow.alerts USING btree (id) WHERE (notice IS NULL);
CREATE UNIQUE INDEX alerts_unserved ON oxbow.alerts USING btree (name, version) WHERE ((kind = 'unserved'::text) AND (cleared_at IS NULL));
CREATE INDEX audit_saga ON oxbow.audit USING btree (saga_id) WHERE (saga_id IS NOT NULL);
CREATE INDEX audit_time ON oxbow.audit USING btree (at, id);
CREATE INDEX bulk_items_pending ON oxbow.bulk_items USING btree (bulk_id, saga_id) WHERE (result IS NULL);
CREATE INDEX bulks_running ON oxbow.bulks USING btree (id) WHERE (state = 'running'::text);
CREATE INDEX ended_abandoned ON oxbow.ended USING btree (id) WHERE (status = 'abandoned'::text);
CREATE INDEX ended_age ON oxbow.ended USING btree (ended_at);
CREATE INDEX ended_code ON oxbow.ended USING btree (code, id) WHERE (code IS NOT NULL);
CREATE INDEX ended_compensated ON oxbow.ended USING btree (id) WHERE (status = 'compensated'::text);
CREATE INDEX fences_kept_from_idx ON oxbow.fences USING btree (kept_from);
CREATE INDEX live_attention ON oxbow.live USING btree (id) WHERE ((status = 'stuck'::text) OR overdue);
CREATE INDEX live_stuck ON oxbow.live USING btree (id) WHERE (status = 'stuck'::text);
CREATE INDEX live_wake ON oxbow.live USING btree (wake_at) WHERE (wake_at IS NOT NULL);
CREATE INDEX notes_subject ON oxbow.notes USING btree (subject, id);
CREATE INDEX notices_cleared ON oxbow.notices USING btree (cleared_at);
CREATE INDEX notices_due ON oxbow.notices USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX outbox_decisions_age ON oxbow.outbox_decisions USING btree (decided_at);
CREATE INDEX outbox_events_age ON oxbow.outbox_events USING btree (created_at);
CREATE INDEX outbox_held_age ON oxbow.outbox_held USING btree (created_at);
CREATE INDEX outbox_held_due ON oxbow.outbox_held USING btree (retry_at) WHERE (retry_at IS NOT NULL);
CREATE INDEX outbox_held_parked ON oxbow.outbox_held USING btree (seq) WHERE (retry_at IS NULL);
CREATE INDEX processed_requests_kept_from_idx ON oxbow.processed_requests USING btree (kept_from);
CREATE INDEX river_job_prioritized_fetching_index ON oxbow.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON oxbow.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON oxbow.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND oxbow.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON oxbow.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON oxbow.river_notification USING btree (topic, id);
CREATE INDEX signals_under_way ON oxbow.signals USING btree (job) WHERE (job IS NOT NULL);

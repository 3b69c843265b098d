-- Oldest release: 0.1.0

-- Each is null for most sagas, and then takes no space.
ALTER TABLE {{schema}}.sagas
    -- The tick that a schedule started the saga for. It is apart from start_at, from
    -- which deadlines count, so that a late tick still gets the whole of its time.
    ADD COLUMN tick     timestamptz,
    ADD COLUMN priority smallint,
    ADD COLUMN tenant   text COLLATE "C";

-- What the name of a queue gains for the line of a stage, priority and tenant.
-- Package admission has its twin, and the stages' numbers.
CREATE FUNCTION {{schema}}.line(stage integer, priority integer, tenant text) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF coalesce(tenant, '') = '' AND coalesce(priority, 0) = 0 THEN
        RETURN '';
    END IF;
    RETURN '-' || stage || (2 - coalesce(priority, 0))
        || lpad(('x' || left(encode(sha256(convert_to(coalesce(tenant, ''), 'UTF8')), 'hex'), 15))::bit(60)::bigint::text, 19, '0');
END
$$;

-- The one way in for new sagas. It is insert_sagas, for which each saga may also
-- bring its ID, its tick, and its tenant and priority with the line that they give.
-- One with an ID and no tick is a child, and so part of a saga under way.
CREATE FUNCTION {{schema}}.insert_sagas_as(
    ids uuid[], ticks timestamptz[], tenants text[], priorities integer[], lines text[],
    names text[], versions integer[], refs text[], inputs bytea[], starts timestamptz[], traces text[],
    claimed_jobs bigint[], owner text, inputs_checked boolean, wake_queues text[]
) RETURNS TABLE (n bigint, saga_id uuid, job_id bigint, inserted_at timestamptz)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    t timestamptz := clock_timestamp();
    micros bigint := extract(epoch FROM t) * 1000000;
    wake text;
BEGIN
    FOREACH wake IN ARRAY coalesce(wake_queues, '{}') LOOP
        PERFORM pg_notify('{{schema_name}}.river_insert', json_build_object('queue', wake)::text);
    END LOOP;
    RETURN QUERY
    WITH asked AS MATERIALIZED (
        SELECT r.pos, coalesce(r.id, {{schema}}.new_id(micros + r.pos)) AS id, r.tick, r.name, r.version, r.ref, r.input, r.trace,
            r.tenant, r.priority, nullif(r.line, '') AS line, r.id IS NOT NULL AND r.tick IS NULL AS under_way,
            greatest(r.start_at, t) AS start_at, r.job IS NOT NULL AS claimed,
            coalesce(r.job, nextval('{{schema}}.river_job_id_seq')) AS job, d.queue, d.first_step, d.deadline
        FROM unnest(ids, ticks, tenants, priorities, lines, names, versions, refs, inputs, starts, traces, claimed_jobs)
            WITH ORDINALITY AS r (id, tick, tenant, priority, line, name, version, ref, input, start_at, trace, job, pos)
        -- A left join, so that a missing definition fails and is not taken for a repeat.
        LEFT JOIN LATERAL (
            SELECT * FROM {{schema}}.definitions x WHERE x.name = r.name AND x.version = r.version LIMIT 1
        ) d ON true
    ), inserted AS (
        INSERT INTO {{schema}}.sagas (id, created_at, start_at, tick, tenant, priority, first_job, version, checked, name, ref, trace, input)
        SELECT a.id, t, a.start_at, a.tick, nullif(a.tenant, ''), nullif(a.priority, 0), a.job, a.version, inputs_checked, a.name, a.ref, nullif(a.trace, ''), a.input
        -- One order everywhere, so that overlapping batches cannot deadlock.
        FROM asked a ORDER BY a.ref COLLATE "C", a.name COLLATE "C", a.pos
        ON CONFLICT (ref, name) DO NOTHING
        RETURNING id
    ), created AS MATERIALIZED (
        -- IS TRUE makes this a hashed lookup, whatever the planner takes the sizes to be.
        SELECT a.pos, a.id, a.name, a.version, a.start_at, a.claimed, a.job, a.queue, a.first_step, a.deadline, a.line, a.under_way
        FROM asked a WHERE (a.id IN (SELECT id FROM inserted)) IS TRUE
    ), summaries AS (
        INSERT INTO {{schema}}.live (id, revision, since, wake_at, version, name, status, step, jobs)
        SELECT c.id, 0, c.start_at, c.start_at + c.deadline, c.version, c.name, 'running', c.first_step, ARRAY[c.job]
        FROM created c
    ), first_jobs AS (
        -- Priority 2 lets sagas already under way go first.
        INSERT INTO {{schema}}.river_job (id, kind, args, queue, priority, scheduled_at, state, attempt, attempted_at, attempted_by)
        SELECT c.job, 'oxbow_step',
            CASE WHEN c.line IS NULL OR c.start_at <= t THEN jsonb_build_object('saga', c.id) ELSE jsonb_build_object('saga', c.id, 'line', c.line) END,
            CASE WHEN c.line IS NULL OR c.start_at > t THEN c.queue ELSE c.queue || c.line END, 2 - c.under_way::integer, c.start_at,
            (CASE WHEN c.claimed THEN 'running' WHEN c.start_at > t THEN 'scheduled' ELSE 'available' END)::{{schema}}.river_job_state,
            c.claimed::integer, CASE WHEN c.claimed THEN t END, CASE WHEN c.claimed THEN ARRAY[owner] END
        FROM created c
    )
    SELECT c.pos, c.id, c.job, t FROM created c;
END
$$;

-- It runs with its caller's rights, so this lets in only those who could enqueue before.
GRANT EXECUTE ON FUNCTION {{schema}}.insert_sagas_as, {{schema}}.line TO PUBLIC;

CREATE OR REPLACE FUNCTION {{schema}}.insert_sagas(
    names text[], versions integer[], refs text[], inputs bytea[], starts timestamptz[], traces text[],
    claimed_jobs bigint[], owner text, inputs_checked boolean, wake_queues text[]
) RETURNS TABLE (n bigint, saga_id uuid, job_id bigint, inserted_at timestamptz)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY SELECT * FROM {{schema}}.insert_sagas_as(
        NULL, NULL, NULL, NULL, NULL, names, versions, refs, inputs, starts, traces, claimed_jobs, owner, inputs_checked, wake_queues);
END
$$;

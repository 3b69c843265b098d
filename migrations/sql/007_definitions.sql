-- Oldest release: 0.1.0

-- A setting is null for a definition that only release 0.1.0 has served.
ALTER TABLE {{schema}}.definitions
    -- Rises when the plan or a setting changes.
    ADD COLUMN revision      bigint  NOT NULL DEFAULT 0,
    -- Each shape that each value has had. The plan holds their union.
    ADD COLUMN shapes        text,
    ADD COLUMN max_output    integer,
    ADD COLUMN max_signal    integer,
    ADD COLUMN overdue_after interval,
    -- False while only clients that enqueue have had the code.
    ADD COLUMN ever_served   boolean NOT NULL DEFAULT true,
    -- Pruning has looked at each of its sagas that ended before this.
    ADD COLUMN pruned_to     timestamptz;

-- How long the processes that have a definition want its records kept.
CREATE TABLE {{schema}}.retention_asks (
    name     text        NOT NULL,
    version  integer     NOT NULL,
    -- 'sagas' or 'audit'.
    records  text        NOT NULL,
    keep     interval    NOT NULL,
    -- False for a default.
    chosen   boolean     NOT NULL,
    -- It has been asked for without a break from since to asked_at.
    since    timestamptz NOT NULL DEFAULT now(),
    asked_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (name, version, records, keep, chosen)
);

-- Nobody knows what was asked for so far. A thousand years stands for that.
INSERT INTO {{schema}}.retention_asks (name, version, records, keep, chosen)
SELECT name, version, records, '1000 years', false FROM {{schema}}.definitions, unnest(ARRAY['sagas', 'audit']) AS records;

-- The builds of each definition that workers run, by the hash of the plan.
CREATE TABLE {{schema}}.builds (
    queue   text        NOT NULL,
    build   text        NOT NULL,
    seen_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (queue, build)
);

-- The applications that have a hook for alerts, each known by its sagas' names.
CREATE TABLE {{schema}}.receivers (
    id      text        PRIMARY KEY,
    names   text[]      NOT NULL,
    seen_at timestamptz NOT NULL DEFAULT now()
);
-- The one that was told of the raise, and so is owed the clear.
ALTER TABLE {{schema}}.notices ADD COLUMN receiver text;

-- The version for a request that names none: the highest that a worker serves
-- or, with none up, the one that was served last. It runs as its owner, so that
-- a role which may only enqueue needs no right to read the leases.
CREATE FUNCTION {{schema}}.default_version(name text) RETURNS integer
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (
        SELECT d.version FROM {{schema}}.definitions d WHERE d.name = default_version.name
        ORDER BY CASE
            WHEN EXISTS (SELECT FROM {{schema}}.workers w WHERE d.queue = ANY (w.queues) AND w.beat_at > clock_timestamp() - interval '5 seconds')
                THEN 'infinity'
            WHEN d.ever_served THEN d.served_at
            ELSE '-infinity' END DESC, d.version DESC
        LIMIT 1);
END
$$;

-- value, which is of the shape part inside the shape root, without the struct
-- fields that are zero, and whether it is zero itself. Package payload has its twin.
CREATE FUNCTION {{schema}}.without_zeros(root jsonb, part jsonb, value jsonb, OUT rest jsonb, OUT zero boolean)
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    shape jsonb := CASE WHEN part->>'type' = 'ref' THEN root->'shared'->coalesce((part->>'ref')::integer, 0) ELSE part END;
    kind text := shape->>'type';
BEGIN
    rest := value;
    zero := value = 'null';
    IF kind = 'nullable' THEN
        rest := ({{schema}}.without_zeros(root, shape->'elem', value)).rest;
    ELSIF kind = 'object' AND jsonb_typeof(value) = 'object' THEN
        SELECT coalesce(jsonb_object_agg(m.key, w.rest) FILTER (WHERE NOT w.zero), '{}') INTO rest
        FROM jsonb_each(value) m, {{schema}}.without_zeros(root, (
            SELECT f->'shape' FROM jsonb_array_elements(shape->'fields') WITH ORDINALITY AS x (f, n)
            WHERE lower(f->>'name') = lower(m.key) ORDER BY f->>'name' <> m.key, n LIMIT 1), m.value) w;
        zero := rest = '{}';
    ELSIF kind = 'map' AND jsonb_typeof(value) = 'object' THEN
        SELECT coalesce(jsonb_object_agg(m.key, w.rest), '{}') INTO rest
        FROM jsonb_each(value) m, {{schema}}.without_zeros(root, shape->'elem', m.value) w;
    ELSIF kind IN ('list', 'array') AND jsonb_typeof(value) = 'array' THEN
        SELECT coalesce(jsonb_agg(w.rest ORDER BY e.n), '[]'), kind = 'array' AND coalesce(bool_and(w.zero), true) INTO rest, zero
        FROM jsonb_array_elements(value) WITH ORDINALITY AS e (item, n), {{schema}}.without_zeros(root, shape->'elem', e.item) w;
    ELSE
        zero := coalesce(value = CASE
            WHEN kind = 'boolean' THEN 'false'
            WHEN kind IN ('integer', 'float', 'number') THEN '0'
            WHEN kind = 'string' THEN '""'
            WHEN kind = 'time' THEN '"0001-01-01T00:00:00Z"'
            WHEN kind = 'quoted' THEN to_jsonb(CASE shape->'elem'->>'type' WHEN 'boolean' THEN 'false' WHEN 'string' THEN '""' ELSE '0' END)
            WHEN kind IN ('text', 'custom') THEN shape->'zero'
            ELSE 'null' END, false);
    END IF;
END
$$;

-- Whoever could enqueue before still can, whatever the default privileges are.
GRANT EXECUTE ON FUNCTION {{schema}}.default_version, {{schema}}.without_zeros, {{schema}}.flush TO PUBLIC;

-- Starts a saga from SQL, in the caller's transaction. A refusal raises. With
-- raise_errors off it comes back in error, with a warning, and leaves that
-- transaction usable.
CREATE FUNCTION {{schema}}.enqueue(
    name text, ref text, input jsonb, version integer DEFAULT NULL, start_at timestamptz DEFAULT NULL, raise_errors boolean DEFAULT true,
    tenant text DEFAULT NULL, priority integer DEFAULT NULL,
    OUT id uuid, OUT created boolean, OUT error text
) LANGUAGE plpgsql AS $$
DECLARE
    d {{schema}}.definitions;
    wanted integer := coalesce(nullif(enqueue.version, 0), {{schema}}.default_version(enqueue.name));
    bytes bytea := convert_to(enqueue.input::text, 'UTF8');
    size integer := length(bytes);
    stored record;
    first_input jsonb;
    first_shape jsonb;
    shape jsonb;
BEGIN
    created := false;
    SELECT * INTO d FROM {{schema}}.definitions x WHERE x.name = enqueue.name AND x.version = wanted;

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
    ELSIF octet_length(convert_to(enqueue.tenant, 'UTF8')) > 255 OR enqueue.tenant ~ '[\u0001-\u001f\u007f-\u009f\u2028\u2029]' THEN
        error := 'bad tenant; use up to 255 bytes of printable text';
    ELSIF enqueue.priority NOT BETWEEN -1 AND 1 THEN
        error := format('the priority is %s; use -1 for low, 0 for normal or 1 for high', enqueue.priority);
    END IF;

    -- A second round is needed only if the saga that held the ref was pruned in between.
    WHILE error IS NULL AND id IS NULL LOOP
        SELECT saga_id INTO id FROM {{schema}}.insert_sagas_as(
            NULL, NULL, ARRAY[enqueue.tenant], ARRAY[enqueue.priority], ARRAY[{{schema}}.line(4, enqueue.priority, enqueue.tenant)],
            ARRAY[d.name], ARRAY[d.version], ARRAY[enqueue.ref], ARRAY[bytes], ARRAY[enqueue.start_at],
            NULL, NULL, NULL, false, ARRAY[d.queue]);
        created := FOUND;
        EXIT WHEN created;
        SELECT s.id, s.input, s.tenant, x.plan INTO stored
        FROM {{schema}}.sagas s LEFT JOIN {{schema}}.definitions x ON x.name = enqueue.name AND x.version = s.version
        WHERE s.ref = enqueue.ref AND s.name = enqueue.name;
        CONTINUE WHEN NOT FOUND;
        IF stored.tenant <> nullif(enqueue.tenant, '') THEN
            error := format('conflict: ref %L belongs to another tenant; refs are shared among tenants, so put the tenant in the ref', enqueue.ref);
            EXIT;
        END IF;
        id := stored.id;
        -- What was found may be a commit that no standby has yet.
        PERFORM {{schema}}.flush();
        BEGIN
            first_input := convert_from(stored.input, 'UTF8')::jsonb;
            IF first_input <> enqueue.input THEN
                first_shape := stored.plan::jsonb->'input';
                shape := d.plan::jsonb->'input';
                IF ({{schema}}.without_zeros(first_shape, first_shape, first_input)).rest
                    <> ({{schema}}.without_zeros(shape, shape, enqueue.input)).rest THEN
                    error := 'conflict';
                END IF;
            END IF;
        EXCEPTION WHEN data_exception THEN
            -- jsonb cannot hold the stored value, so the two differ.
            error := 'conflict';
        END;
        error := error || format(': ref %L already names saga %s with other input; use a new ref', enqueue.ref, id);
    END LOOP;

    IF error IS NOT NULL AND raise_errors IS NOT FALSE THEN
        RAISE EXCEPTION 'oxbow: %', error USING ERRCODE = 'invalid_parameter_value';
    ELSIF error IS NOT NULL THEN
        RAISE WARNING 'oxbow: %', error;
    END IF;
END
$$;

-- A function cannot gain a parameter, so the new one takes over all that was set on the old.
DO $$
DECLARE
    old pg_catalog.pg_proc;
    new regprocedure := '{{schema}}.enqueue(text, text, jsonb, integer, timestamptz, boolean, text, integer)';
    g record;
    setting text;
BEGIN
    SELECT * INTO old FROM pg_catalog.pg_proc WHERE oid = '{{schema}}.enqueue(text, text, jsonb, integer, timestamptz)'::regprocedure;
    EXECUTE format('ALTER FUNCTION %s OWNER TO %s', new, old.proowner::regrole);
    FOR g IN SELECT DISTINCT a.grantee FROM pg_catalog.pg_proc p, aclexplode(coalesce(p.proacl, acldefault('f', p.proowner))) a WHERE p.oid = new LOOP
        EXECUTE format('REVOKE ALL ON FUNCTION %s FROM %s', new, CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE g.grantee::regrole::text END);
    END LOOP;
    FOR g IN SELECT * FROM aclexplode(coalesce(old.proacl, acldefault('f', old.proowner))) LOOP
        EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s %s', new,
            CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE g.grantee::regrole::text END, CASE WHEN g.is_grantable THEN 'WITH GRANT OPTION' END);
    END LOOP;
    IF old.prosecdef THEN
        EXECUTE format('ALTER FUNCTION %s SECURITY DEFINER', new);
    END IF;
    FOREACH setting IN ARRAY coalesce(old.proconfig, '{}') LOOP
        -- A search path is stored as a list that is already quoted.
        EXECUTE format('ALTER FUNCTION %s SET %s TO ' || CASE WHEN setting LIKE 'search_path=%' AND setting <> 'search_path=""' THEN '%s' ELSE '%L' END,
            new, split_part(setting, '=', 1), replace(substr(setting, strpos(setting, '=') + 1), CASE setting WHEN 'search_path=""' THEN '""' ELSE '' END, ''));
    END LOOP;
END
$$;

-- Dropping the old one would fail the calls that are waiting for this migration's
-- locks. It steps aside, and hands them on.
ALTER FUNCTION {{schema}}.enqueue(text, text, jsonb, integer, timestamptz) RENAME TO retired_enqueue;
CREATE OR REPLACE FUNCTION {{schema}}.retired_enqueue(
    name text, ref text, input jsonb, version integer DEFAULT NULL, start_at timestamptz DEFAULT NULL,
    OUT id uuid, OUT created boolean, OUT error text
) LANGUAGE plpgsql AS $$
BEGIN
    SELECT e.* INTO id, created, error FROM {{schema}}.enqueue(name, ref, input, version, start_at) e;
END
$$;

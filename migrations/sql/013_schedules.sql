-- Oldest release: 0.1.0

-- One row per schedule, and no job until a tick is due. Workers of release 0.1.0
-- never read it, so the ticks wait for a later one.
CREATE TABLE {{schema}}.schedules (
    id           text        COLLATE "C" PRIMARY KEY,
    -- New with every write. It is random so that neither a restore nor a schedule
    -- that is removed and made again can repeat it.
    revision     uuid        NOT NULL DEFAULT gen_random_uuid(),
    created_at   timestamptz NOT NULL DEFAULT now(),
    -- When cron, zone and anchor were set. Their ticks count from here.
    since        timestamptz NOT NULL,
    anchor       timestamptz,
    -- The oldest tick that has not started, and the local time that it stands for.
    -- With no local time, a worker has yet to work out the first tick after next_at.
    next_at      timestamptz NOT NULL,
    next_local   timestamp,
    -- Its place in line: next_at, or later for one that is behind or held, or sooner for
    -- one that SQL wrote and a worker has yet to check. Null while paused.
    due_at       timestamptz,
    last_at      timestamptz,
    last_saga    uuid,
    held_since   timestamptz,
    -- 0 stands for the highest that is served at each tick.
    version      integer     NOT NULL,
    -- The version that the input was checked against, which knows its secrets.
    checked      integer     NOT NULL,
    priority     smallint    NOT NULL,
    latest_only  boolean     NOT NULL,
    name         text        NOT NULL,
    tenant       text        NOT NULL,
    cron         text        NOT NULL,
    zone         text        NOT NULL,
    -- The timings before this one that still have ticks to start, as JSON.
    earlier      text,
    held_for     text,
    paused_by    text,
    pause_reason text,
    input        bytea       NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_limit = 5000);
CREATE INDEX schedules_due ON {{schema}}.schedules (name, version, due_at);
CREATE INDEX schedules_name ON {{schema}}.schedules (name, id);
CREATE INDEX schedules_held_since ON {{schema}}.schedules (name, version, held_since) WHERE held_since IS NOT NULL;
CREATE INDEX schedules_held ON {{schema}}.schedules (id) WHERE held_since IS NOT NULL;
CREATE INDEX schedules_paused ON {{schema}}.schedules (id) WHERE due_at IS NULL;

-- The values that one field of a cron expression picks, or NULL if it is malformed.
-- names are three letters each, and count from low.
CREATE FUNCTION {{schema}}.cron_values(field text, low integer, high integer, names text[]) RETURNS integer[]
LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    item text;
    parts text[];
    first integer;
    last integer;
    step integer;
    size integer;
    picked integer[] := '{}';
BEGIN
    FOR i IN 1 .. cardinality(names) LOOP
        field := regexp_replace(field, '(?<![^,-])' || names[i] || '(?![^,/-])', (low + i - 1)::text, 'gi');
    END LOOP;
    FOREACH item IN ARRAY string_to_array(field, ',') LOOP
        parts := regexp_match(item, '^(?:[*]|([0-9]{1,2})(?:-([0-9]{1,2}))?)(?:/([0-9]{1,2}))?$');
        first := coalesce(parts[1]::integer, low);
        last := coalesce(parts[2]::integer, CASE WHEN parts[1] IS NULL OR parts[3] IS NOT NULL THEN high ELSE first END);
        step := coalesce(parts[3]::integer, 1);
        -- A range may wrap around, as FRI-MON does.
        size := last - first + 1 + CASE WHEN last < first THEN high - low + 1 ELSE 0 END;
        IF parts IS NULL OR least(first, last) < low OR greatest(first, last) > high OR step = 0 OR step > 1 AND step >= size THEN
            RETURN NULL;
        END IF;
        picked := picked || ARRAY(SELECT low + (first - low + n) % (high - low + 1) FROM generate_series(0, size - 1, step) n);
    END LOOP;
    RETURN picked;
END
$$;

-- What is wrong with a cron expression, or NULL. Only workers work ticks out, so this
-- must pass nothing that package calendar refuses. A test holds the two together.
CREATE FUNCTION {{schema}}.cron_fault(cron text) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    every text[] := regexp_match(cron, '^@every (?:([0-9]{1,9})h)?(?:([0-9]{1,9})m)?(?:([0-9]{1,9})s)?$');
    fields text[] := string_to_array(cron, ' ');
    days integer[];
    months integer[];
    weekdays text;
BEGIN
    IF cron IN ('@hourly', '@daily', '@midnight', '@weekly', '@monthly', '@yearly', '@annually')
        OR coalesce(every[1]::bigint, 0) * 3600 + coalesce(every[2]::bigint, 0) * 60 + coalesce(every[3]::bigint, 0) BETWEEN 1 AND 3153600000 THEN
        RETURN NULL;
    ELSIF cron LIKE '@every%' THEN
        RETURN 'give @every whole seconds in h, m and s, such as 90s or 36h, from one second to 100 years';
    ELSIF cardinality(fields) <> 5 THEN
        RETURN 'use five fields such as "30 2 * * *", or @hourly, @daily, @weekly, @monthly, @yearly or "@every 90m"';
    END IF;
    days := {{schema}}.cron_values(CASE fields[3] WHEN 'L' THEN '1' ELSE fields[3] END, 1, 31, '{}');
    months := {{schema}}.cron_values(fields[4], 1, 12, '{jan,feb,mar,apr,may,jun,jul,aug,sep,oct,nov,dec}');
    weekdays := regexp_replace(fields[5], '^([0-7]|[A-Za-z]{3})#[1-5L]$', E'\\1');
    RETURN CASE
        WHEN {{schema}}.cron_values(fields[1], 0, 59, '{}') IS NULL THEN 'write the minute with 0 to 59, as in 5, 1-5, 1,5 or */5'
        WHEN {{schema}}.cron_values(fields[2], 0, 23, '{}') IS NULL THEN 'write the hour with 0 to 23, as in 5, 1-5, 1,5 or */5'
        WHEN days IS NULL THEN 'write the day of the month with 1 to 31, as in 5, 1-5, 1,5 or */5, or as L for the last'
        WHEN months IS NULL THEN 'write the month with 1 to 12 or JAN to DEC, as in 5, 1-5, 1,5 or */5'
        WHEN {{schema}}.cron_values(weekdays, 0, 7, '{sun,mon,tue,wed,thu,fri,sat}') IS NULL
            THEN 'write the day of the week with 0 to 7 or SUN to SAT, as in 5, 1-5 or 1,5, or as FRI#2 for the second Friday'
        -- A day may fit either day field, unless one is a star.
        WHEN weekdays ~ '[*](/0?1)?(,|$)' AND NOT EXISTS (
            SELECT FROM unnest(days) d, unnest(months) m WHERE d <= ('{31,29,31,30,31,30,31,31,30,31,30,31}'::integer[])[m])
            THEN 'it names no day that is still to come; check its days against its months'
    END;
END
$$;

-- Whether zone is an IANA name, spelled exactly. Postgres also takes any letter case, which it
-- corrects, and POSIX rules such as Foo3, which it puts in capitals. pg_timezone_names reads every file.
CREATE FUNCTION {{schema}}.is_zone(zone text) RETURNS boolean LANGUAGE plpgsql SET timezone = 'UTC' AS $$
BEGIN
    RETURN zone ~ '^[A-Z][A-Za-z0-9_+-]*(/[A-Z][A-Za-z0-9_+-]*){0,2}$' AND (zone !~ '[0-9]' OR zone LIKE 'Etc/%')
        AND set_config('timezone', zone, true) = zone;
EXCEPTION WHEN invalid_parameter_value THEN
    RETURN false;
END
$$;

-- Schedules a saga from SQL, in the caller's transaction, and is refused as enqueue is.
-- It stores no tick: the row is due at once, for a worker to check its input and place it.
CREATE FUNCTION {{schema}}.schedule(
    id text, cron text, name text, input jsonb, zone text DEFAULT NULL, anchor timestamptz DEFAULT NULL, latest_only boolean DEFAULT false,
    version integer DEFAULT NULL, reason text DEFAULT NULL, raise_errors boolean DEFAULT true, tenant text DEFAULT NULL, priority integer DEFAULT NULL,
    OUT changed boolean, OUT error text
) LANGUAGE plpgsql SET timezone = 'UTC' AS $$
#variable_conflict use_variable
DECLARE
    d {{schema}}.definitions;
    was {{schema}}.schedules;
    wanted integer := coalesce(nullif(version, 0), {{schema}}.default_version(name));
    bytes bytea := convert_to(input::text, 'UTF8');
    tick_length CONSTANT integer := length('@2006-01-02T15:04:05Z');
    fault text;
    shape jsonb;
    locked boolean := false;
    retimed boolean;
    t timestamptz;
BEGIN
    changed := false;
    cron := btrim(regexp_replace(coalesce(cron, ''), '[[:space:]]+', ' ', 'g'));
    zone := coalesce(nullif(zone, ''), 'UTC');
    anchor := date_trunc('second', anchor);
    latest_only := coalesce(latest_only, false);
    version := coalesce(version, 0);
    tenant := coalesce(tenant, '');
    priority := coalesce(priority, 0);
    fault := {{schema}}.cron_fault(cron);
    SELECT * INTO d FROM {{schema}}.definitions x WHERE x.name = name AND x.version = wanted;

    IF NOT FOUND THEN
        error := format('unknown saga %L (version %s); check the name, and start a worker that defines it once', name, coalesce(nullif(version, 0)::text, 'any'));
    ELSIF coalesce(id, '') = '' OR octet_length(convert_to(id, 'UTF8')) > d.max_ref - tick_length OR id ~ '[\u0001-\u001f\u007f-\u009f\u2028\u2029]' THEN
        error := format('bad ID; use 1 to %s bytes of printable text', d.max_ref - tick_length);
    ELSIF fault IS NOT NULL THEN
        error := format('the cron expression %L cannot be used: %s', left(cron, 100), fault);
    ELSIF NOT {{schema}}.is_zone(zone) THEN
        error := format('the time zone %L is not known; use an IANA name, such as Europe/Berlin or UTC', left(zone, 100));
    ELSIF anchor NOT BETWEEN to_timestamp(1) AND now() + interval '100 years' THEN
        error := 'the anchor is before 1970 or more than 100 years away; pass a nearer one';
    ELSIF bytes IS NULL THEN
        error := 'the input is SQL NULL; pass a JSON value';
    ELSIF length(bytes) > d.max_input THEN
        error := format('the input is %s bytes and the limit is %s; pass a reference to large data', length(bytes), d.max_input);
    ELSIF octet_length(convert_to(tenant, 'UTF8')) > 255 OR tenant ~ '[\u0001-\u001f\u007f-\u009f\u2028\u2029]' THEN
        error := 'bad tenant; use up to 255 bytes of printable text';
    ELSIF priority NOT BETWEEN -1 AND 1 THEN
        error := format('the priority is %s; use -1 for low, 0 for normal or 1 for high', priority);
    END IF;

    -- The row is locked only to change it, so that a repeat in an open transaction delays no tick.
    WHILE error IS NULL AND NOT changed LOOP
        IF locked THEN
            SELECT * INTO was FROM {{schema}}.schedules s WHERE s.id = id FOR UPDATE;
        ELSE
            SELECT * INTO was FROM {{schema}}.schedules s WHERE s.id = id;
        END IF;
        t := clock_timestamp();
        IF was.id IS NULL THEN
            INSERT INTO {{schema}}.schedules (id, name, tenant, priority, version, checked, input, latest_only, cron, zone, anchor, since, next_at, due_at)
            VALUES (id, name, tenant, priority, version, d.version, bytes, latest_only, cron, zone, anchor, t, t, t) ON CONFLICT DO NOTHING;
            changed := FOUND;
            CONTINUE;
        ELSIF was.tenant <> tenant THEN
            error := 'conflict: the ID is scheduled for another tenant, or for none; IDs are shared among tenants, so put the tenant in the ID';
            EXIT;
        ELSIF was.name <> name THEN
            error := format('conflict: the ID already schedules saga %L; use another ID, or unschedule that first', was.name);
            EXIT;
        END IF;

        retimed := (was.cron, was.zone, was.anchor) IS DISTINCT FROM (cron, zone, anchor);
        IF NOT retimed AND (was.version, was.priority, was.latest_only) = (version, priority, latest_only) THEN
            BEGIN
                shape := d.plan::jsonb->'input';
                IF was.input = bytes OR ({{schema}}.without_zeros(shape, shape, convert_from(was.input, 'UTF8')::jsonb)).rest
                    = ({{schema}}.without_zeros(shape, shape, input)).rest THEN
                    -- What was found may be a commit that no standby has yet.
                    PERFORM {{schema}}.flush();
                    EXIT;
                END IF;
            EXCEPTION WHEN data_exception THEN
                NULL; -- jsonb cannot hold the stored value, so the two differ
            END;
        END IF;
        IF NOT locked THEN
            locked := true;
            CONTINUE;
        END IF;

        IF retimed AND was.next_at <= t THEN
            was.earlier := coalesce(was.earlier, '[]')::jsonb
                || jsonb_strip_nulls(jsonb_build_object('cron', was.cron, 'zone', was.zone, 'anchor', was.anchor, 'since', was.since));
            IF jsonb_array_length(was.earlier::jsonb) >= 100 THEN
                error := 'its timing has changed 100 times since a tick that is yet to start; let its ticks start, or skip them by pausing and resuming it';
                EXIT;
            END IF;
        ELSIF retimed THEN
            SELECT NULL, t, NULL INTO was.earlier, was.next_at, was.next_local;
        END IF;
        UPDATE {{schema}}.schedules s SET version = version, priority = priority, checked = d.version, input = bytes, latest_only = latest_only,
            cron = cron, zone = zone, anchor = anchor, since = CASE WHEN retimed THEN t ELSE was.since END,
            earlier = was.earlier, next_at = was.next_at, next_local = was.next_local,
            due_at = CASE WHEN was.due_at IS NOT NULL THEN least(was.next_at, t) END, held_since = NULL, held_for = NULL, revision = DEFAULT
        WHERE s.id = id;
        changed := true;
    END LOOP;

    IF changed AND btrim(reason) <> '' THEN
        INSERT INTO {{schema}}.audit (actor, via, action, subject, reason) VALUES (session_user, 'sql', 'schedule', id, left(btrim(reason), 500));
    ELSIF error IS NOT NULL AND raise_errors IS NOT FALSE THEN
        RAISE EXCEPTION 'oxbow: %', error USING ERRCODE = 'invalid_parameter_value';
    ELSIF error IS NOT NULL THEN
        RAISE WARNING 'oxbow: %', error;
    END IF;
END
$$;

-- Removes a schedule in the caller's transaction, and returns whether there was one.
CREATE FUNCTION {{schema}}.unschedule(id text, reason text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF coalesce(btrim(reason), '') = '' THEN
        RAISE EXCEPTION 'oxbow: give a reason, for the audit log' USING ERRCODE = 'invalid_parameter_value';
    END IF;
    DELETE FROM {{schema}}.schedules s WHERE s.id = unschedule.id;
    IF NOT FOUND THEN
        PERFORM {{schema}}.flush();
        RETURN false;
    END IF;
    INSERT INTO {{schema}}.audit (actor, via, action, subject, reason) VALUES (session_user, 'sql', 'unschedule', unschedule.id, left(btrim(unschedule.reason), 500));
    RETURN true;
END
$$;

-- These read no table, so whoever is granted schedule needs nothing more.
GRANT EXECUTE ON FUNCTION {{schema}}.cron_values, {{schema}}.cron_fault, {{schema}}.is_zone TO PUBLIC;

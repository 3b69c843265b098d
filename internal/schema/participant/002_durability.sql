-- Oldest release: 0.1.0

-- The functions run as their owner, so that a role needs no new grant.

-- A transaction that writes nothing commits at once, whether or not what it read
-- is durable. Setting a sequence is a write that locks no row and leaves none.
CREATE SEQUENCE {{schema}}.guard_flushes;
CREATE FUNCTION {{schema}}.guard_flush() RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT setval('{{schema}}.guard_flushes', 1)
$$;

-- The retentions that records were written under, and when the last such record
-- expires. Rows are never updated, so no call waits for another here.
CREATE TABLE {{schema}}.guard_retentions (
    id           bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    retention    interval    NOT NULL,
    needed_until timestamptz NOT NULL
);

-- Notes a record's retention. A tenth is added, so that few calls need a new row.
CREATE FUNCTION {{schema}}.guard_keep(wanted interval, kept_from timestamptz) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    expiry timestamptz := greatest(now(), kept_from) + wanted;
BEGIN
    IF NOT EXISTS (SELECT FROM {{schema}}.guard_retentions WHERE retention >= wanted AND needed_until >= expiry) THEN
        INSERT INTO {{schema}}.guard_retentions (retention, needed_until) VALUES (wanted, expiry + wanted / 10);
    END IF;
END $$;

-- The longest retention that is still needed, and at least own.
CREATE FUNCTION {{schema}}.guard_retention(own interval) RETURNS interval
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    DELETE FROM {{schema}}.guard_retentions WHERE id IN (
        SELECT id FROM {{schema}}.guard_retentions WHERE needed_until < now() FOR UPDATE SKIP LOCKED);
    SELECT greatest(own, max(retention)) FROM {{schema}}.guard_retentions;
$$;

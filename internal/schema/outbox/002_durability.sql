-- Oldest release: 0.1.0

-- A transaction that writes nothing commits at once, whether or not what it read
-- is durable. Setting a sequence is a write that locks no row and leaves none.
CREATE SEQUENCE {{schema}}.outbox_flushes;
CREATE FUNCTION {{schema}}.outbox_flush() RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT setval('{{schema}}.outbox_flushes', 1)
$$;

-- The longest that the process which decided, or any relay, keeps decisions.
ALTER TABLE {{schema}}.outbox_decisions ADD COLUMN kept_for interval NOT NULL DEFAULT '0';

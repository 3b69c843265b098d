-- Oldest release: 0.1.0

-- A transaction that writes nothing commits at once, so it says nothing about
-- whether the rows that it read would survive a crash or a failover. Setting a
-- sequence is the smallest write: it takes no row lock and leaves nothing behind.
CREATE SEQUENCE {{schema}}.flushes;
CREATE FUNCTION {{schema}}.flush() RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT setval('{{schema}}.flushes', 1)
$$;

-- Oldest release: 0.1.0

-- The sagas that another saga started. A child's ref is the key of its parent's call.
CREATE TABLE {{schema}}.children (
    id           uuid     PRIMARY KEY,
    parent       uuid     NOT NULL,
    -- The last job that was to tell the parent of its ending.
    job          bigint,
    depth        integer  NOT NULL,
    under_locks  boolean  NOT NULL,
    -- False once the parent has heard of its ending, or has ended itself.
    awaited      boolean  NOT NULL DEFAULT true,
    parent_queue text     NOT NULL,
    -- Those of the parent's secrets that its input holds, as JSON.
    secrets      bytea
) WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_limit = 5000);
CREATE INDEX children_awaited ON {{schema}}.children (id) WHERE awaited;

-- Release 0.1.0 would prune a child from under its parent, so it prunes none.
CREATE OR REPLACE FUNCTION {{schema}}.spare_saga() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM FROM {{schema}}.retention_asks
    WHERE name = OLD.name COLLATE "default" AND version = OLD.version AND records = 'sagas' AND keep < '1000 years' AND OLD.ended_at >= now() - keep
    UNION ALL
    SELECT FROM {{schema}}.children WHERE id = OLD.id;
    RETURN CASE WHEN NOT FOUND THEN OLD END;
END
$$;

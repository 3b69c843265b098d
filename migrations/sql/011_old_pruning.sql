-- Oldest release: 0.1.0

-- A worker of release 0.1.0 prunes every definition by its own retention. These
-- triggers know its two statements by their text, which cannot change, and spare
-- what a later release wants kept. It deletes the rest of a saga only if the row
-- in ended went. A thousand years stands for what 0.1.0 itself asked for.
CREATE FUNCTION {{schema}}.spare_saga() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM FROM {{schema}}.retention_asks
    WHERE name = OLD.name COLLATE "default" AND version = OLD.version AND records = 'sagas' AND keep < '1000 years' AND OLD.ended_at >= now() - keep;
    RETURN CASE WHEN NOT FOUND THEN OLD END;
END
$$;

CREATE FUNCTION {{schema}}.spare_audit() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM FROM {{schema}}.retention_asks WHERE records = 'audit' AND keep < '1000 years' AND OLD.at >= now() - keep LIMIT 1;
    RETURN CASE WHEN NOT FOUND THEN OLD END;
END
$$;

CREATE TRIGGER spare BEFORE DELETE ON {{schema}}.audit FOR EACH ROW
WHEN (current_query() LIKE '%ORDER BY id LIMIT $2)) AND at < now() - $1::interval%')
EXECUTE FUNCTION {{schema}}.spare_audit();

CREATE TRIGGER spare BEFORE DELETE ON {{schema}}.ended FOR EACH ROW
WHEN (left(current_query(), 250) LIKE '%WHERE ended_at < now() - $1::interval AND NOT EXISTS%')
EXECUTE FUNCTION {{schema}}.spare_saga();

-- Oldest release: 0.1.0

-- A worker of release 0.1.0 stores its plan and limits without raising the
-- revision, by which later releases know that their copy is out of date.
CREATE FUNCTION {{schema}}.revise_definition() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.revision := OLD.revision + 1;
    NEW.ever_served := true;
    RETURN NEW;
END
$$;

CREATE TRIGGER revise BEFORE UPDATE OF plan ON {{schema}}.definitions FOR EACH ROW
WHEN (NEW.revision = OLD.revision AND NEW.served_at <> OLD.served_at)
EXECUTE FUNCTION {{schema}}.revise_definition();

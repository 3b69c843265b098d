-- Oldest release: 0.1.0

-- Postgres refuses to delete from a published table whose rows have no identity,
-- and CREATE PUBLICATION ... FOR ALL TABLES publishes this one. A key would cost
-- every ending an index entry.
ALTER TABLE {{schema}}.tally_log REPLICA IDENTITY FULL;

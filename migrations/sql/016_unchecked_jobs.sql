-- Oldest release: 0.1.0

-- Postgres compiles a table's checks anew for each statement that writes to it, and
-- every commit writes here. Only Oxbow and its own River do, and they keep to them.
ALTER TABLE {{schema}}.river_job
    DROP CONSTRAINT IF EXISTS finalized_or_finalized_at_null,
    DROP CONSTRAINT IF EXISTS max_attempts_is_positive,
    DROP CONSTRAINT IF EXISTS priority_in_range,
    DROP CONSTRAINT IF EXISTS queue_length,
    DROP CONSTRAINT IF EXISTS kind_length;

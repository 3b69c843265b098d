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
    latest_only  boolean     NOT NULL,
    name         text        NOT NULL,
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

-- Oldest release: 0.1.0

-- The copy of the database that Oxbow last ran on. A dump that is loaded gives the
-- row another xmin, and a physical copy runs on another server.
CREATE TABLE {{schema}}.this_copy (
    single         boolean     PRIMARY KEY CHECK (single),
    server_started timestamptz NOT NULL,
    cluster        bigint,
    timeline       text,
    database       oid         NOT NULL,
    relation       oid         NOT NULL,
    written_by     xid         NOT NULL,
    -- Whether commits waited for a standby.
    synchronous    boolean     NOT NULL,
    -- Workers raise beats and seen_at about once a second.
    seen_at        timestamptz NOT NULL,
    beats          bigint      NOT NULL,
    beats_at_start bigint      NOT NULL
) WITH (fillfactor = 10);

-- Postgres empties this unless the server was shut down cleanly.
CREATE UNLOGGED TABLE {{schema}}.clean_run (single boolean PRIMARY KEY CHECK (single));

-- Each time that Oxbow woke on a copy which may have lost writes.
CREATE TABLE {{schema}}.restores (
    id           bigint      PRIMARY KEY,
    noticed_at   timestamptz NOT NULL DEFAULT now(),
    sign         text        NOT NULL,
    -- Nothing older than this was lost. The epoch stands for unknown.
    intact_until timestamptz NOT NULL,
    -- The youngest saga that was unfinished.
    last_saga    uuid,
    alert_id     bigint      NOT NULL,
    -- When an operator said that nothing was lost.
    confirmed_at timestamptz
);
CREATE INDEX restores_open ON {{schema}}.restores (last_saga) WHERE confirmed_at IS NULL;

-- A copy's sequences may be behind values that were handed out. Fewer than one is
-- used a microsecond, so the clock is ahead of them all.
CREATE FUNCTION {{schema}}.leap(counter regclass) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    reached bigint;
    used boolean;
BEGIN
    EXECUTE format('SELECT last_value, is_called FROM %s', counter) INTO reached, used;
    RETURN setval(counter, greatest(reached + 1000000, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint), used);
END
$$;

-- Runs before each read that Oxbow decides by, so that nothing is decided on
-- a copy that nobody has looked at. A worker says which server it last beat on, and
-- how many beats it saw there. declared is an operator's word that there was a restore.
CREATE FUNCTION {{schema}}.notice_copy(saw_server timestamptz, saw_beats bigint, declared text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    started CONSTANT timestamptz := pg_postmaster_start_time();
    waits CONSTANT boolean := current_setting('synchronous_standby_names') <> '' AND current_setting('synchronous_commit') NOT IN ('local', 'off');
    was record;
    locked boolean := false;
    same_server boolean;
    reloaded boolean;
    fell_back boolean;
    crashed boolean;
    from_backup boolean;
    stopped timestamptz;
    now_cluster bigint;
    now_timeline text;
    sign text;
    job_floor bigint;
    alert bigint;
BEGIN
    LOOP
        SELECT c.*, c.xmin AS row_xmin, c.tableoid AS now_relation, d.oid AS now_database INTO was
        FROM pg_database d LEFT JOIN {{schema}}.this_copy c ON c.single WHERE d.datname = current_database();
        same_server := was.server_started = started;
        reloaded := NOT (was.row_xmin = was.written_by AND was.now_relation = was.relation AND was.now_database = was.database);
        fell_back := saw_server <> started AND saw_beats > CASE WHEN same_server THEN was.beats_at_start ELSE was.beats END;
        IF fell_back AND same_server THEN
            fell_back := NOT EXISTS (SELECT FROM {{schema}}.restores WHERE noticed_at >= started);
        END IF;
        IF declared IS NULL AND (same_server AND NOT reloaded AND fell_back IS NOT TRUE AND was.synchronous = waits
            OR current_setting('transaction_read_only') = 'on') THEN
            RETURN;
        END IF;
        EXIT WHEN locked;
        PERFORM pg_advisory_xact_lock(hashtextextended('{{schema_name}}.this_copy', 0));
        locked := true;
    END LOOP;

    BEGIN
        now_cluster := (pg_control_system()).system_identifier;
        now_timeline := left(pg_walfile_name(pg_current_wal_lsn()), 8);
        -- A base backup ends on a full WAL segment, so its recovery opens the next with a checkpoint.
        from_backup := (pg_walfile_name_offset((pg_control_checkpoint()).redo_lsn)).file_offset = 40;
        -- After a clean start, the last checkpoint is the shutdown until another is made.
        SELECT checkpoint_time INTO stopped FROM pg_control_checkpoint() WHERE checkpoint_time <= started;
    EXCEPTION WHEN OTHERS THEN
        NULL; -- some hosted servers refuse these, and the other signs remain
    END;
    INSERT INTO {{schema}}.clean_run VALUES (true) ON CONFLICT DO NOTHING;
    crashed := FOUND;

    sign := CASE
        WHEN declared IS NOT NULL THEN declared
        WHEN was.single IS NULL THEN NULL
        WHEN reloaded OR now_cluster <> was.cluster THEN 'its data was loaded from a dump or copied from another database'
        WHEN fell_back THEN 'it lacks writes that a worker saw committed'
        WHEN same_server THEN NULL
        -- Only a standby that ran beside the old server can have had all of its commits.
        WHEN now_timeline <> was.timeline AND was.synchronous AND started < was.seen_at THEN NULL
        WHEN now_timeline <> was.timeline THEN 'it was recovered from a backup, or promoted without synchronous replication'
        WHEN crashed AND from_backup THEN 'it was started from a base backup'
        WHEN crashed AND started > was.seen_at + interval '5 minutes' THEN 'it recovered from a crash or a disk snapshot after a long silence'
        -- Nothing else tells a copy of a stopped server's files from the original.
        WHEN started > greatest(stopped, was.seen_at) + interval '1 hour' AND EXISTS (SELECT FROM {{schema}}.live)
            THEN 'it was shut down for over an hour, as a copy of its files would seem to be'
    END;

    IF sign IS NOT NULL OR NOT same_server THEN
        job_floor := {{schema}}.leap('{{schema}}.river_job_id_seq');
        PERFORM {{schema}}.leap('{{schema}}.lock_tickets');
    END IF;
    IF sign IS NOT NULL THEN
        INSERT INTO {{schema}}.alerts (kind, name, version, message)
        VALUES ('restored', '', 0, format('the database may have lost writes: %s. No saga that was unfinished will roll back, or build on steps that may have been undone, until an operator has checked, and sagas enqueued in the gap are gone; compare with what the services did', sign))
        RETURNING id INTO alert;
        INSERT INTO {{schema}}.restores (id, sign, intact_until, last_saga, alert_id)
        VALUES (job_floor, sign, CASE WHEN declared IS NULL AND (reloaded OR NOT same_server) THEN was.seen_at ELSE 'epoch' END,
            (SELECT id FROM {{schema}}.live ORDER BY id DESC LIMIT 1), alert);
    END IF;

    INSERT INTO {{schema}}.this_copy AS c
    VALUES (true, started, now_cluster, now_timeline, was.now_database, '{{schema}}.this_copy'::regclass, pg_current_xact_id()::xid, waits, clock_timestamp(), 0, 0)
    ON CONFLICT (single) DO UPDATE SET
        (server_started, cluster, timeline, database, relation, written_by, synchronous, seen_at) = (started, excluded.cluster,
            excluded.timeline, excluded.database, excluded.relation, excluded.written_by, waits, excluded.seen_at),
        beats_at_start = CASE WHEN same_server THEN c.beats_at_start ELSE c.beats END;
END
$$;

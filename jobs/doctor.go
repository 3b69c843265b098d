package jobs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/schema"
	"github.com/oxbow/oxbow/jobs/internal/ticker"
)

// CheckLevel says how a check went.
type CheckLevel string

// The levels.
const (
	CheckOK      CheckLevel = "ok"
	CheckWarning CheckLevel = "warning" // slower, or in need of a person
	CheckFailed  CheckLevel = "failed"  // sagas cannot run, or could be lost
)

// Check is one finding about the health of an installation.
type Check struct {
	// Name is connection, postgres, durability, schema, river, listen, clock, workers,
	// unserved, paused, snapshots, vacuum, publications, upkeep, schedules or stuck.
	Name    string     `json:"name"`
	Level   CheckLevel `json:"level"`
	Finding string     `json:"finding"`
	Remedy  string     `json:"remedy,omitempty"`
}

const (
	oldestPostgres = 150000
	manyDeadRows   = 500_000
	clockTolerance = 5 * time.Second
	listenPatience = 3 * time.Second
)

// Doctor checks the installation. Without a connection or a schema, the checks
// that need one are left out.
func (c *Client) Doctor(ctx context.Context) []Check {
	db, schemaErr := c.engine.Store(ctx)
	server, err := db.Server(ctx)
	if err != nil {
		return []Check{{"connection", CheckFailed, err.Error(), "Check the connection string, and that Postgres is up and lets this role in."}}
	}
	checks := []Check{
		{"connection", CheckOK, "Postgres answers.", ""},
		versionCheck(server), durabilityCheck(server), clockCheck(time.Since(server.Now)), c.listenCheck(ctx, db),
	}
	var v vitals
	var bloated, frozen, stalled, unstarted []string
	if err = schemaErr; err == nil {
		v, err = c.vitals(ctx, db)
	}
	if err == nil {
		bloated, err = db.Bloated(ctx, manyDeadRows)
	}
	if err == nil {
		frozen, err = db.Frozen(ctx)
	}
	if err == nil {
		stalled, err = db.StalledUpkeep(ctx, 3*c.engine.Config().Timing.Sweep)
	}
	if err == nil {
		unstarted, err = db.ScheduleTroubles(ctx, ticker.Grace(c.engine.Config()))
	}
	if err != nil {
		return append(checks, Check{"schema", CheckFailed, err.Error(), "Put that right and check again; the remaining checks need the schema."})
	}
	return append(checks, Check{"schema", CheckOK, fmt.Sprintf("Schema %s is one that this build can work with.", db.Schema()), ""},
		riverCheck(c.engine.ProbeRiver(ctx)), v.workersCheck(), v.unservedCheck(), v.pausedCheck(), v.snapshotCheck(), vacuumCheck(server, bloated),
		publicationCheck(frozen), upkeepCheck(stalled), scheduleCheck(unstarted), v.stuckCheck())
}

func riverCheck(err error) Check {
	switch {
	case errors.Is(err, schema.ErrRiver):
		return Check{"river", CheckFailed, strings.TrimSuffix(err.Error(), ": "+schema.RiverRemedy) + ".", "To start workers, " + schema.RiverRemedy + "."}
	case err != nil:
		return Check{"river", CheckWarning, "River is untested: " + err.Error() + ".", "Check again, as a role that may write to the schema."}
	}
	return Check{"river", CheckOK, "River " + schema.LinkedRiver() + ", which this program links, works a test job as Oxbow needs.", ""}
}

func versionCheck(server store.Server) Check {
	finding := fmt.Sprintf("The server is Postgres %d.%d.", server.Version/10000, server.Version%10000)
	if server.Version < oldestPostgres {
		return Check{"postgres", CheckFailed, finding, "Upgrade to Postgres 15 or later."}
	}
	return Check{"postgres", CheckOK, finding, ""}
}

func durabilityCheck(server store.Server) Check {
	var off []string
	for setting, on := range map[string]bool{"fsync": server.Fsync, "synchronous_commit": server.SynchronousCommit != "off"} {
		if !on {
			off = append(off, setting)
		}
	}
	switch slices.Sort(off); {
	case len(off) > 0:
		return Check{"durability", CheckFailed, "Postgres runs without " + strings.Join(off, " and ") + ", so a crash could lose sagas or repeat steps.", "Turn on " + strings.Join(off, " and ") + "."}
	case !server.FullPageWrites:
		return Check{"durability", CheckWarning, "full_page_writes is off, so a power cut could damage tables.", "Turn it on, unless the storage never tears a page."}
	}
	return Check{"durability", CheckOK, "Commits wait for the disk.", ""}
}

func clockCheck(skew time.Duration) Check {
	if skew.Abs() > clockTolerance {
		return Check{"clock", CheckWarning, fmt.Sprintf("This machine's clock is %v from the database's.", skew.Abs().Round(time.Second)),
			"Run NTP on both. Sagas follow the database's clock, so logs will not line up with them."}
	}
	return Check{"clock", CheckOK, "This machine's clock agrees with the database's.", ""}
}

func vacuumCheck(server store.Server, bloated []string) Check {
	switch {
	case !server.Autovacuums:
		return Check{"vacuum", CheckWarning, "autovacuum is off, so finished jobs pile up and every step slows down.", "Turn autovacuum on."}
	case len(bloated) > 0:
		return Check{"vacuum", CheckWarning, "Dead rows outnumber live ones in " + strings.Join(bloated, ", ") + ".",
			"End old transactions, drop unused replication slots, and lower autovacuum_naptime."}
	}
	return Check{"vacuum", CheckOK, "Vacuum keeps up.", ""}
}

func publicationCheck(frozen []string) Check {
	if len(frozen) > 0 {
		return Check{"publications", CheckFailed, "A publication makes Postgres refuse to update or delete rows of: " + strings.Join(frozen, ", ") + ".",
			"Publish those tables with no column list or row filter, or not at all, and give any that lacks a primary key REPLICA IDENTITY FULL."}
	}
	return Check{"publications", CheckOK, "No publication keeps a table from being changed.", ""}
}

func upkeepCheck(stalled []string) Check {
	if len(stalled) > 0 {
		return Check{"upkeep", CheckWarning, "Upkeep has fallen behind with: " + strings.Join(stalled, ", ") + ".",
			"Check that a worker is running. Its log says what fails."}
	}
	return Check{"upkeep", CheckOK, "Upkeep keeps up.", ""}
}

func scheduleCheck(troubles []string) Check {
	if len(troubles) > 0 {
		return Check{"schedules", CheckFailed, "Ticks are not starting: " + strings.Join(troubles, ". And ") + ".",
			"List the schedules that are held or late. Their ticks start once the cause is put right."}
	}
	return Check{"schedules", CheckOK, "No schedule is held or late.", ""}
}

func (c *Client) listenCheck(ctx context.Context, db *store.Store) Check {
	if err := c.hearSelf(ctx, db); err != nil {
		return Check{"listen", CheckWarning, fmt.Sprintf("Notifications do not arrive (%v), so Oxbow polls and reacts more slowly.", err),
			"Behind a pooler in transaction mode, give Config.ListenPool a direct connection."}
	}
	return Check{"listen", CheckOK, "Notifications arrive.", ""}
}

// hearSelf notifies from another connection than it listens on, which is what a
// pooler in transaction mode breaks.
func (c *Client) hearSelf(ctx context.Context, db *store.Store) error {
	conn, err := store.Connect(ctx, cmp.Or(c.cfg.ListenPool, db.Pool()))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	topic := rand.Text()[:12]
	if _, err := conn.Exec(ctx, "LISTEN "+pgx.Identifier{db.Schema() + "." + topic}.Sanitize()); err != nil {
		return err
	}
	if err := db.Notify(ctx, topic, ""); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, listenPatience)
	defer cancel()
	_, err = conn.WaitForNotification(waiting)
	return err
}

// vitals are what both the overview and the doctor judge.
type vitals struct {
	server      store.Server
	definitions []Definition
	counts      []store.Count
	// oldSnapshot is nil unless a transaction has been open for too long.
	oldSnapshot *store.Snapshot
}

func (c *Client) vitals(ctx context.Context, db *store.Store) (v vitals, err error) {
	if v.definitions, v.counts, err = c.census(ctx, db); err != nil {
		return v, err
	}
	snapshot, err := db.OldestSnapshot(ctx)
	if err != nil {
		return v, err
	}
	if snapshot != nil && snapshot.Age > 3*c.engine.Config().Timing.Sweep {
		v.oldSnapshot = snapshot
	}
	v.server, err = db.Server(ctx)
	return v, err
}

// versions names the definitions that meet a condition.
func (v vitals) versions(condition func(Definition) bool) string {
	var names []string
	for _, d := range v.definitions {
		if condition(d) {
			names = append(names, fmt.Sprintf("%s v%d", d.Name, d.Version))
		}
	}
	return strings.Join(names, ", ")
}

func (v vitals) workersCheck() Check {
	if served := v.versions(func(d Definition) bool { return len(d.Workers) > 0 }); served != "" {
		return Check{"workers", CheckOK, "Workers serve " + served + ".", ""}
	}
	return Check{"workers", CheckWarning, "No worker is running, so no saga moves.", "Call Client.Start in a process that has the sagas' code."}
}

func (v vitals) unservedCheck() Check {
	if unserved := v.versions(Definition.Unserved); unserved != "" {
		return Check{"unserved", CheckFailed, "Unfinished sagas have no worker: " + unserved + ".", "Start a worker with each of those versions in Config.Sagas."}
	}
	return Check{"unserved", CheckOK, "No unfinished saga lacks a worker.", ""}
}

func (v vitals) pausedCheck() Check {
	if paused := v.versions(func(d Definition) bool { return d.Paused }); paused != "" {
		return Check{"paused", CheckWarning, "No steps start for what is paused: " + paused + ".", "Resume it when the reason, which is in the audit log, has passed."}
	}
	return Check{"paused", CheckOK, "No definition is paused.", ""}
}

func (v vitals) snapshotCheck() Check {
	if s := v.oldSnapshot; s != nil {
		return Check{"snapshots", CheckWarning,
			fmt.Sprintf("A transaction (process %d, application %q) has been open for %v. It keeps vacuum from removing finished jobs, which slows every saga.", s.PID, s.Application, s.Age.Round(time.Second)),
			fmt.Sprintf("End it, if need be with SELECT pg_terminate_backend(%d).", s.PID)}
	}
	return Check{"snapshots", CheckOK, "No old transaction that this role can see holds vacuum back.", ""}
}

func (v vitals) stuckCheck() Check {
	if total := totalOf(v.counts); total.Stuck+total.Overdue > 0 {
		overdue := fmt.Sprint(total.Overdue)
		if total.Overdue >= store.CountLimit {
			overdue = "at least " + overdue
		}
		return Check{"stuck", CheckWarning, fmt.Sprintf("Sagas need a person: %d stuck and %s overdue.", total.Stuck, overdue), "Work through the resolution queue."}
	}
	return Check{"stuck", CheckOK, "No saga is stuck or overdue.", ""}
}

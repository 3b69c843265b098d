package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/internal/machine"
)

// MaxRelease is the most held jobs that one statement counts or lets go.
const MaxRelease = 2000

// Service is a service's stored state, which is JSON, and how many jobs it holds.
type Service struct {
	Name  string
	State []byte
	Held  int
}

// Services returns, by name, every service that a stored plan names, that has a
// state or that holds jobs.
func (s *Store) Services(ctx context.Context) ([]Service, error) {
	var services []Service
	err := s.brief(ctx, func(batch *pgx.Batch) {
		batch.Queue(s.sql(`
			WITH RECURSIVE ` + heldLines + `,
			held AS (SELECT l.args->>'held' AS name, sum(` + heldInLine + `)::bigint AS jobs FROM lines l GROUP BY 1),
			names AS (
				SELECT name FROM {{schema}}.services UNION SELECT name FROM held WHERE name IS NOT NULL
				UNION SELECT named #>> '{}' FROM {{schema}}.definitions,
					jsonb_path_query(plan::jsonb, 'strict $.nodes.**.service ? (@.type() == "string")', silent => true) AS named
			)
			SELECT name, coalesce(state, '{}'), coalesce(jobs, 0) FROM names LEFT JOIN {{schema}}.services USING (name) LEFT JOIN held USING (name)
			ORDER BY name`)).Query(func(rows pgx.Rows) (err error) {
			services, err = pgx.AppendRows(services, rows, pgx.RowToStructByPos[Service])
			return err
		})
	})
	return services, err
}

// HeldLine says that a service holds jobs of a queue.
type HeldLine struct {
	Service, Queue string
	// Expired means that some are past their step's deadline.
	Expired bool
}

// WatchServices returns the named services' states, and all lines of held jobs.
// Its cost does not follow the number held.
func (s *Store) WatchServices(ctx context.Context, names []string) (map[string][]byte, []HeldLine, error) {
	states := map[string][]byte{}
	var lines []HeldLine
	err := s.brief(ctx, func(batch *pgx.Batch) {
		batch.Queue(s.sql(`SELECT name, state FROM {{schema}}.services WHERE name = ANY ($1::text[])`), names).Query(func(rows pgx.Rows) error {
			var row Service
			return forEach(rows, []any{&row.Name, &row.State}, func() error {
				states[row.Name] = row.State
				return nil
			})
		})
		batch.Queue(s.sql(`WITH RECURSIVE ` + heldLines + `
			SELECT args->>'held', args->>'queue', ` + lineExpired + ` FROM lines l WHERE args ? 'held'`)).Query(func(rows pgx.Rows) (err error) {
			lines, err = pgx.AppendRows(lines, rows, pgx.RowToStructByPos[HeldLine])
			return err
		})
	})
	return states, lines, err
}

// ReleaseLine lets a batch of a line's jobs go whatever its service's state:
// any of them, or only those past their step's deadline.
func (s *Store) ReleaseLine(ctx context.Context, line HeldLine, onlyExpired bool) error {
	selection := nextHeld
	if onlyExpired {
		selection = expiredHeld
	}
	return s.run(ctx, s.Brief(), `WITH `+releaseHeld(selection, `{}`)+` SELECT count(*) FROM woken`,
		[]string{heldQueue(line.Service, line.Queue)}, MaxRelease)
}

// ServiceReading is a service as it stands under its row lock.
type ServiceReading struct {
	State []byte
	// Now is the database's clock, read between Asked and Heard by the process's.
	Now, Asked, Heard time.Time
	// Held counts the jobs held from the caller's queues, up to one past MaxRelease.
	Held int
	// Underway counts jobs that were let go and have not reached a worker.
	Underway int
	// Workers are those that have a lease.
	Workers []string
}

// OnceTrial says when trials may include one call that cannot be sent twice.
type OnceTrial int

// The choices.
const (
	OnceNever   OnceTrial = iota
	OnceIfAlone           // if no other call is held
	OnceAnyway
)

// ServiceChange is what to do with a service.
type ServiceChange struct {
	State []byte
	// Release is how many held jobs to let go, and Trial whether to mark them as trials.
	Release int
	Trial   bool
	Once    OnceTrial
	Audit   *machine.Audit
}

// ChangeService calls decide with the service locked, and commits what it
// returns. Only jobs of the given queues, less paused ones, are counted or let go.
func (s *Store) ChangeService(ctx context.Context, name string, queues []string, decide func(ServiceReading) (ServiceChange, error)) error {
	ctx, cancel := context.WithTimeout(ctx, RoundTrip)
	defer cancel()
	lines := make([]string, len(queues))
	for i, queue := range queues {
		lines[i] = heldQueue(name, queue)
	}
	return s.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) (err error) {
		defer func() {
			if err != nil {
				_, _ = conn.Exec(ctx, "ROLLBACK") // if this fails, the pool discards the connection
			}
		}()
		var reading ServiceReading
		var underway []int64
		batch := &pgx.Batch{}
		batch.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
		batch.Queue(briefSettings)
		// A process that freezes with the lock loses its connection, and the lock with it.
		batch.Queue(`SELECT set_config('lock_timeout', '3s', true), set_config('idle_in_transaction_session_timeout', '2s', true)`)
		batch.Queue(s.sql(`INSERT INTO {{schema}}.services (name) VALUES ($1) ON CONFLICT DO NOTHING`), name)
		batch.Queue(s.sql(`SELECT FROM {{schema}}.services WHERE name = $1 FOR UPDATE`), name)
		batch.Queue(s.sql(`SELECT ARRAY(SELECT line FROM unnest($1::text[], $2::text[]) AS x (line, queue) WHERE queue <> ALL (`+pausedQueues+`))`),
			lines, queues).QueryRow(func(row pgx.Row) error { return row.Scan(&lines) })
		batch.Queue(s.sql(`SELECT state, `+stillUnderway+`, (SELECT count(*) FROM (`+nextHeld+`) held) FROM {{schema}}.services v WHERE name = $3`),
			lines, MaxRelease+1, name).QueryRow(func(row pgx.Row) error { return row.Scan(&reading.State, &underway, &reading.Held) })
		batch.Queue(s.sql(`SELECT ARRAY(SELECT id FROM {{schema}}.workers)`)).QueryRow(func(row pgx.Row) error { return row.Scan(&reading.Workers) })
		if err := conn.SendBatch(ctx, batch).Close(); err != nil {
			return explained(err)
		}
		// A round trip of its own, so that the wait for the lock does not blur the reading.
		reading.Asked = time.Now()
		if err := conn.QueryRow(ctx, `SELECT clock_timestamp()`).Scan(&reading.Now); err != nil {
			return err
		}
		reading.Heard, reading.Underway = time.Now(), len(underway)
		if len(lines) == 0 {
			reading.Held = 0
		}
		change, err := decide(reading)
		if err != nil {
			return err
		}
		return conn.SendBatch(ctx, s.serviceWrites(name, lines, underway, change)).Close()
	})
}

var (
	releaseNext   = releaseHeld(nextHeld, `{}`)
	releaseTrials = [...]string{OnceNever: trials("false"), OnceIfAlone: trials("NOT EXISTS (TABLE cheap)"), OnceAnyway: trials("true")}
)

func trials(once string) string { return releaseHeld(trialHeld(once), `{"trial": true}`) }

func (s *Store) serviceWrites(name string, lines []string, underway []int64, change ServiceChange) *pgx.Batch {
	release := releaseNext
	if change.Trial {
		release = releaseTrials[change.Once]
	}
	batch := &pgx.Batch{}
	batch.Queue(s.sql(`WITH `+release+`
		UPDATE {{schema}}.services SET state = $4::text::jsonb, underway = $5::bigint[] || ARRAY(SELECT id FROM released)
		WHERE name = $3 RETURNING (SELECT count(*) FROM woken)`), lines, change.Release, name, string(change.State), underway)
	if a := change.Audit; a != nil {
		batch.Queue(s.sql(`INSERT INTO {{schema}}.audit (actor, via, action, subject, reason) VALUES ($1, $2, $3, $4, $5)`),
			a.Actor, a.Via, a.Action, a.Subject, a.Reason)
	}
	batch.Queue("COMMIT")
	return batch
}

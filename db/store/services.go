package store

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/internal/admission"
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
	selection := anyHeld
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
	// Lines is the result of the survey, and Paused names the queues that were left out of it.
	Lines  []admission.Line
	Paused []string
	// OwnLines means that jobs are held in lines with no suffix, which no survey lists.
	OwnLines bool
	// Tenants reads how the tenants with these keys stand. It works until decide returns.
	Tenants func(keys []string) (map[string]TenantReading, error)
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
	// Release is how many held jobs to let go: by Takes or, if Trial is set, as trials.
	Release int
	Takes   []admission.Take
	Rooms   admission.Rooms
	Trial   bool
	Once    OnceTrial
	Audit   *machine.Audit
	// Tenants are stored with State, and Sweep forgets those that have expired.
	Tenants []TenantChange
	Sweep   bool
}

// ChangeService calls decide with the service locked, and commits what it
// returns. Only jobs of the survey's queues, less paused ones, are counted or let go.
// It returns the line of each that a take let go.
func (s *Store) ChangeService(ctx context.Context, name string, survey admission.Survey, decide func(ServiceReading) (ServiceChange, error)) (served []admission.Line, err error) {
	ctx, cancel := context.WithTimeout(ctx, RoundTrip)
	defer cancel()
	var lines, queues []string
	for _, q := range survey.Queues {
		lines, queues = append(lines, heldQueue(name, q.Name)), append(queues, q.Name)
	}
	err = s.pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) (err error) {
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
		batch.Queue(s.sql(readService), lines, MaxRelease+1, name, queues).QueryRow(func(row pgx.Row) error {
			return row.Scan(&reading.State, &underway, &reading.Held, &reading.OwnLines, &reading.Paused)
		})
		found := make([][]admission.Line, 1)
		s.queueSurvey(batch, "pending", func(queue string) string { return heldQueue(name, queue) }, []admission.Survey{survey}, found)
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
		reading.Lines = slices.DeleteFunc(found[0], func(l admission.Line) bool { return slices.Contains(reading.Paused, l.Queue) })
		reading.Tenants = func(keys []string) (map[string]TenantReading, error) {
			return s.readTenants(ctx, conn.Conn(), name, keys, underway)
		}
		change, err := decide(reading)
		if err != nil {
			return err
		}
		change.Takes = slices.DeleteFunc(change.Takes, func(t admission.Take) bool { return slices.Contains(reading.Paused, t.Queue) })
		return conn.SendBatch(ctx, s.serviceWrites(name, trialLines(name, queues, reading, change.Rooms), underway, change, &served)).Close()
	})
	return served, err
}

var unpausedLines = `ARRAY(SELECT line FROM unnest($1::text[], $4::text[]) AS x (line, queue) WHERE queue <> ALL (` + pausedQueues + `))`

var readService = `
	SELECT state, ` + stillUnderway + `, (SELECT count(*) FROM (` + strings.Replace(anyHeld, "$1::text[]", unpausedLines, 1) + `) held),
		` + heldInOwn(unpausedLines) + `, ` + pausedQueues + `
	FROM {{schema}}.services v WHERE name = $3`

// trialLines are those in which trials are looked for: each queue's own, and a few others at random.
// A tenant at its limit could make no trial.
func trialLines(service string, queues []string, reading ServiceReading, rooms admission.Rooms) (lines []string) {
	for _, queue := range queues {
		if !slices.Contains(reading.Paused, queue) && !rooms.Full(admission.Line{}) {
			lines = append(lines, heldQueue(service, queue))
		}
	}
	others := slices.DeleteFunc(slices.Clone(reading.Lines), rooms.Full)
	for _, i := range rand.Perm(len(others))[:min(len(others), 8)] {
		lines = append(lines, heldQueue(service, others[i].Queue)+others[i].Suffix)
	}
	return lines
}

var (
	releaseNext   = storeService(releaseHeld(takeJobs("pending", "", "$7"), `{}`), 7)
	releaseWithin = storeService(releaseHeld(takeWithinRooms, `{}`), 9)
	releaseTrials = [...]string{OnceNever: trials("false"), OnceIfAlone: trials("NOT EXISTS (TABLE cheap)"), OnceAnyway: trials("true")}
)

func trials(once string) string {
	return storeService(releaseHeld(`SELECT id, 0 AS take FROM (`+trialHeld(once)+`) trials`, `{"trial": true}`), 2)
}

// storeService follows a release that has so many arguments. It adds the name, the state and the jobs underway.
func storeService(release string, args int) string {
	return `WITH ` + release + fmt.Sprintf(`
		UPDATE {{schema}}.services SET state = $%[2]d::text::jsonb, underway = $%[3]d::bigint[] || ARRAY(SELECT id FROM released)
		WHERE name = $%[1]d RETURNING (SELECT count(*) FROM woken), ARRAY(SELECT take FROM chosen WHERE take > 0 ORDER BY take)`, args+1, args+2, args+3)
}

func (s *Store) serviceWrites(name string, lines []string, underway []int64, change ServiceChange, served *[]admission.Line) *pgx.Batch {
	var all takes
	for _, take := range change.Takes {
		all.add(take, heldSpan(name, take))
	}
	statement, args := releaseNext, all.args(change.Release)
	if change.Trial {
		statement, args = releaseTrials[change.Once], []any{lines, change.Release}
	} else if change.Rooms != nil {
		tenants, rooms := roomsOf(change)
		statement, args = releaseWithin, append(args, tenants, rooms)
	}
	batch := &pgx.Batch{}
	s.queueTenants(batch, name, change)
	batch.Queue(s.sql(statement), append(args, name, string(change.State), underway)...).QueryRow(func(row pgx.Row) error {
		var taken []int
		err := row.Scan(nil, &taken)
		for _, take := range taken {
			*served = append(*served, change.Takes[take-1].Line)
		}
		return err
	})
	if a := change.Audit; a != nil {
		batch.Queue(s.sql(`INSERT INTO {{schema}}.audit (actor, via, action, subject, reason) VALUES ($1, $2, $3, $4, $5)`),
			a.Actor, a.Via, a.Action, a.Subject, a.Reason)
	}
	batch.Queue("COMMIT")
	return batch
}

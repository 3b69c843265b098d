package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// TenantReading is how a tenant stands with a service.
type TenantReading struct {
	// State is JSON, or nil if the tenant is using none of its limit.
	State []byte
	// Underway counts its jobs that were let go and have not reached a worker.
	Underway int
}

// TenantChange is a tenant's new state, which is forgotten once it expires. A nil one is forgotten now.
type TenantChange struct {
	Key     string
	State   []byte
	Expires time.Time
}

// readTenants returns, by key, those of the tenants that have a state or jobs underway.
func (s *Store) readTenants(ctx context.Context, conn *pgx.Conn, service string, keys []string, underway []int64) (map[string]TenantReading, error) {
	rows, err := conn.Query(ctx, s.sql(`
		SELECT key, t.state, 0 FROM unnest($2::text[]) AS key,
			LATERAL (SELECT state FROM {{schema}}.service_tenants WHERE service = $1 AND tenant = key OFFSET 0) t
		UNION ALL
		SELECT key, NULL, count(*) FROM (`+tenantsOfJobs("$3")+`) j GROUP BY key`), service, keys, underway)
	if err != nil {
		return nil, err
	}
	tenants := map[string]TenantReading{}
	var key string
	var row TenantReading
	return tenants, forEach(rows, []any{&key, &row.State, &row.Underway}, func() error {
		tenant := tenants[key]
		if tenant.Underway += row.Underway; row.State != nil {
			tenant.State = row.State
		}
		tenants[key] = tenant
		return nil
	})
}

func (s *Store) queueTenants(batch *pgx.Batch, service string, change ServiceChange) {
	var keys, states, forgotten []string
	var expiries []time.Time
	for _, t := range change.Tenants {
		if t.State == nil {
			forgotten = append(forgotten, t.Key)
		} else {
			keys, states, expiries = append(keys, t.Key), append(states, string(t.State)), append(expiries, t.Expires)
		}
	}
	if len(keys) > 0 {
		batch.Queue(s.sql(`
			INSERT INTO {{schema}}.service_tenants (service, tenant, state, expires_at)
			SELECT $1, key, state::jsonb, expires FROM unnest($2::text[], $3::text[], $4::timestamptz[]) AS t (key, state, expires)
			ON CONFLICT (service, tenant) DO UPDATE SET state = excluded.state, expires_at = excluded.expires_at`), service, keys, states, expiries)
	}
	if len(forgotten) > 0 {
		batch.Queue(s.sql(`DELETE FROM {{schema}}.service_tenants WHERE service = $1 AND tenant = ANY ($2::text[])`), service, forgotten)
	}
	if change.Sweep {
		batch.Queue(s.sql(`
			DELETE FROM {{schema}}.service_tenants WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM {{schema}}.service_tenants WHERE service = $1 AND expires_at < now() LIMIT 20000))`), service)
	}
}

// takeWithinRooms selects $7 jobs as takeJobs does, but no more of a tenant's than its room.
// For each take, $8 numbers its tenant and $9 is that room. A plan cannot see to this,
// since it does not know which of a tenant's takes will find jobs.
var takeWithinRooms = `
	SELECT id, take FROM (
		SELECT *, row_number() OVER (PARTITION BY ($8::integer[])[take] ORDER BY n) AS place
		FROM (SELECT *, row_number() OVER () AS n FROM (` + takeJobs("pending", "", "2 * $7::bigint") + `) t) t) t
	WHERE place <= ($9::integer[])[take] ORDER BY n LIMIT $7`

// roomsOf returns $8 and $9 of takeWithinRooms.
func roomsOf(change ServiceChange) (tenants, rooms []int) {
	numbers := map[string]int{}
	for i, take := range change.Takes {
		key := take.Key()
		if numbers[key] == 0 {
			numbers[key] = i + 1
		}
		tenants, rooms = append(tenants, numbers[key]), append(rooms, change.Rooms[key])
	}
	return tenants, rooms
}

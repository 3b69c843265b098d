package store

import (
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

// Routing gives each new alert a notice: one of its own, or its group's.

// NewNoticeKey returns the key for a notice that is yet to be stored. It is
// random, so that two databases can share a pager.
func NewNoticeKey() string { return noticeKeyPrefix + uuid.NewString() }

const noticeKeyPrefix = "oxbow-"

func noticeID(key string) string { return strings.TrimPrefix(key, noticeKeyPrefix) }

// Router sets the Key of each fresh alert to that of an open notice among
// recent, or of one that it returns to be stored.
type Router func(fresh, recent []jobtype.Alert) (opened []jobtype.Alert)

// RoutingRules are the times that routing goes by.
type RoutingRules struct {
	// Batch is how many alerts are routed at once.
	Batch int
	// Memory is how long a cleared notice stays among the recent.
	Memory time.Duration
	// Regroup is the least time between two groups of the same cause.
	Regroup time.Duration
	// A group is announced again this long after the last time: Doubled if it has
	// doubled since, and Grown if it has grown at all.
	Doubled, Grown time.Duration
}

// emptied is true of an open notice n whose alerts have all cleared.
const emptied = `n.cleared_at IS NULL AND n.opens_at <= now() AND NOT EXISTS (
	SELECT FROM {{schema}}.alerts a WHERE a.notice = n.id AND a.cleared_at IS NULL OFFSET 0)`

// RouteAlerts routes a batch of new alerts, then clears the notices that have no
// open alert left and returns them. One process does so at a time, and the
// others return at once.
func (s *Store) RouteAlerts(ctx context.Context, rules RoutingRules, route Router) (cleared []jobtype.Alert, more bool, err error) {
	var work bool
	err = s.Brief()(ctx, s.sql(`
		SELECT EXISTS (SELECT FROM {{schema}}.alerts WHERE notice IS NULL) OR EXISTS (SELECT FROM {{schema}}.notices n WHERE `+emptied+`)`),
		nil, []any{&work}, nil)
	if err != nil || !work {
		return nil, false, err
	}
	ctx, cancel := context.WithTimeout(ctx, RoundTrip)
	defer cancel()
	err = s.Transact(ctx, func(conn Conn) error {
		// The timeout frees the lock if this process freezes.
		turn, err := column[bool](ctx, s, conn, `
			SELECT pg_try_advisory_xact_lock(hashtextextended('{{schema_name}}.notices', 0))
			FROM set_config('idle_in_transaction_session_timeout', '5s', true) idle, (`+briefSettings+`) brief (a, b, c, d, e, f, g)`)
		if err != nil || !turn[0] {
			return err
		}
		fresh, err := s.alerts(ctx, conn, `SELECT `+alertColumns+` FROM {{schema}}.alerts WHERE notice IS NULL ORDER BY id LIMIT $1`, rules.Batch)
		if err != nil {
			return err
		}
		if more = len(fresh) == rules.Batch; len(fresh) > 0 {
			if err := s.route(ctx, conn, rules, fresh, route); err != nil {
				return err
			}
		}
		if more {
			return nil // the next batch may belong to a group that looks empty now
		}
		cleared, err = s.alerts(ctx, conn, `
			UPDATE {{schema}}.notices n SET cleared_at = now(), due_at = CASE WHEN told > 0 THEN now() ELSE due_at END
			WHERE `+emptied+` RETURNING `+noticeColumns)
		return err
	})
	if err != nil {
		return nil, false, err
	}
	return cleared, more, nil
}

func (s *Store) route(ctx context.Context, conn Conn, rules RoutingRules, fresh []jobtype.Alert, route Router) error {
	recent, err := s.alerts(ctx, conn, `
		SELECT `+noticeColumns+` FROM {{schema}}.notices WHERE cleared_at IS NULL
		UNION ALL
		SELECT `+noticeColumns+` FROM {{schema}}.notices WHERE cleared_at > now() - $1::interval`, rules.Memory)
	if err != nil {
		return err
	}
	for _, n := range route(fresh, recent) {
		err := s.run(ctx, conn, `
			INSERT INTO {{schema}}.notices (id, alert_id, folded, kind, saga_id, name, version, step, code, message, raised_at, opens_at, due_at)
			SELECT @id, @alert, @folded, @kind, @saga, @name, @version, @step, @code, @message, @raised_at, at, at FROM greatest(now(), (
				SELECT max(opens_at) + @regroup::interval FROM {{schema}}.notices
				WHERE @folded AND cleared_at > now() - @regroup::interval AND folded AND (kind, name, step, code) = (@kind, @name, @step, @code))) AS at`, named{
			"id": noticeID(n.Key), "alert": n.ID, "folded": n.Group, "kind": n.Kind, "saga": ID(n.SagaID), "name": n.Name, "version": n.Version,
			"step": n.Step, "code": n.Code, "message": n.Message, "raised_at": n.RaisedAt, "regroup": rules.Regroup,
		})
		if err != nil {
			return err
		}
	}
	alerts, notices := make([]int64, len(fresh)), make([]string, len(fresh))
	for i, a := range fresh {
		alerts[i], notices[i] = a.ID, noticeID(a.Key)
	}
	return s.run(ctx, conn, `
		WITH routed AS (
			UPDATE {{schema}}.alerts a SET notice = x.notice FROM unnest(@alerts::bigint[], @notices::uuid[]) AS x (id, notice) WHERE a.id = x.id
			RETURNING x.notice
		)
		UPDATE {{schema}}.notices n SET size = size + r.added, due_at = CASE WHEN tried_since IS NOT NULL THEN due_at
			ELSE least(due_at, told_at + CASE WHEN size + r.added >= 2 * told THEN @doubled::interval ELSE @grown::interval END) END
		FROM (SELECT notice, count(*) AS added FROM routed GROUP BY notice) r WHERE n.id = r.notice`,
		named{"alerts": alerts, "notices": ids(notices), "doubled": rules.Doubled, "grown": rules.Grown})
}

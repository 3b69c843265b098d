package rivercontract

import (
	"testing"

	"github.com/riverqueue/river"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/store"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

func (r *rig) notify(topic, payload string) {
	r.Helper()
	r.exec(`SELECT pg_notify($1, $2)`, "oxbow."+topic, payload)
}

func TestOxbowsNotificationWakesTheQueue(t *testing.T) {
	r := newRig(t, 5)
	r.insert(1)
	r.start()
	r.next() // the fetch at the start is over
	r.insert(2)
	r.notify(store.WakeTopic, store.WakePayload(queue))
	require.EqualValues(t, 2, r.next().ID)
}

func TestAQueueStartsPausedByItsRowAndFollowsOxbowsNotifications(t *testing.T) {
	r := newRig(t, 1)
	r.exec(`INSERT INTO oxbow.river_queue (name, paused_at) VALUES ($1, now())`, queue)
	r.insert(1)
	r.start()
	events, leave := r.client.Subscribe(river.EventKindQueuePaused, river.EventKindQueueResumed)
	defer leave()
	// River announces only a change, so the first of these shows that it started paused.
	tell := func(action string, want river.EventKind) {
		r.notify(store.ControlTopic, `{"action": "`+action+`", "queue": "`+queue+`"}`)
		pgtest.Eventually(t, "River to "+action, func() bool { return len(events) > 0 })
		require.Equal(t, want, (<-events).Kind)
	}
	tell("resume", river.EventKindQueueResumed)
	r.next()
	tell("pause", river.EventKindQueuePaused)
}

func TestListeningTakesOneConnectionBesideThePoolAndPollOnlyNone(t *testing.T) {
	for name, listeners := range map[string]int{"listening": 1, "poll only": 0} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1)
			r.cfg.PollOnly, r.cfg.Queues["second"] = listeners == 0, river.QueueConfig{MaxWorkers: 1}
			r.start()
			pgtest.Eventually(t, "the count to settle", func() bool {
				open := ct.Count(t, r.pool, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'`)
				return open-int(r.pool.Stat().TotalConns()) == listeners
			})
		})
	}
}

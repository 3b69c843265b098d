package web_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web"
)

func TestAnOutboxAlertsLinkOpensWithOrWithoutTheOutboxPage(t *testing.T) {
	t.Parallel()
	pool := clienttest.Pool(t)
	_, err := pool.Exec(t.Context(), `INSERT INTO oxbow.alerts (kind, name, version, code, message) VALUES ('outbox', 'outbox', 0, 'backlog', 'no relay is running')`)
	require.NoError(t, err)
	box, err := outbox.New(pool, outbox.Config{})
	require.NoError(t, err)
	for _, box := range []*outbox.Outbox{nil, box} {
		v := serve(t, clienttest.New(t, pool, jobs.Config{}), web.Config{Access: operator, Outbox: box})
		v.open("/alerts?kind=outbox").within("main").says("The outbox", "no relay is running").omits("v0")
	}
}

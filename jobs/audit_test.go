package jobs_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestANamedActorsEnqueueIsAuditedOnce(t *testing.T) {
	t.Parallel()
	def := saga.Define("plain", 1, new(diary).step("a"))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	sure(client.Enqueue(t.Context(), def.Request("unnamed", order{})))(t)
	first := sure(client.Enqueue(asAda(t), def.Request("one", order{})))(t)
	runs := sure(client.EnqueueMany(asAda(t), []saga.Request{def.Request("one", order{}), def.Request("two", order{})}))(t)
	_, err := client.EnqueueMany(asAda(t), []saga.Request{def.Request("refused", order{}), def.Request("one", order{ID: 1})})
	require.ErrorIs(t, err, jobs.ErrConflict)

	var got [][]string
	for _, e := range sure(client.Audit(t.Context(), jobs.AuditFilter{}, jobs.Paging{}))(t).Items {
		got = append(got, []string{e.Actor, e.Via, e.Action, e.SagaID, e.Subject})
	}
	require.Equal(t, [][]string{{"ada", "test", "enqueue", runs[1].ID, "plain two"}, {"ada", "test", "enqueue", first.ID, "plain one"}}, got)
}

package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

const markupTenant = `<b>Acme</b> & "Co"`

// queueUp returns the page of a tenant's saga that no worker has the code for.
func (s *shop) queueUp(tenant string) string {
	s.Helper()
	def := saga.Define("import", 1, saga.Pivot("load", s.call))
	req := def.Request("import-1", orderWith(""))
	req.Tenant, req.Priority = tenant, saga.Low
	return "/sagas/" + ct.Enqueue(s, ct.New(s, s.pool, ct.Sagas(def)), req)
}

func TestWaitingShowsWhoWaitsAndForWhat(t *testing.T) {
	s, v := openShop(t)
	v.open("/waiting").says("No jobs are waiting")
	page := s.queueUp(markupTenant)

	theirs := v.open(page).says("Tenant "+markupTenant, "Priority Low").follow(markupTenant).within("list")
	theirs.says("import v1 " + markupTenant + " Low New A worker: none serves this version 1")
	require.Empty(t, elements(theirs.root, "b"))
	v.open("/waiting?tenant=nobody").says("No waiting job matches")
	v.send(http.MethodGet, "/waiting?cursor=nonsense", "").is(http.StatusBadRequest)

	req := s.checkout.Request("", orderWith(""))
	req.Tenant = "acme"
	require.NoError(t, s.client.Schedule(t.Context(), jobs.Schedule{ID: "ann", Cron: "@every 9000h", Request: req}))
	v.open("/schedules/one?id=ann").says("Tenant acme").omits("Priority")
}

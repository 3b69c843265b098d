package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const acmesOrder = `{"name":"checkout","ref":"acme/1","input":` + receipt + `,"tenant":"Acme & Co","priority":"high"}`

func (r *rig) seeWhoWaits() {
	r.do("/definitions/pause", `{"name":"checkout","reason":"a bug"}`)
	run := r.post("/sagas", acmesOrder)
	require.Contains(r, run, `"tenant":"Acme \u0026 Co","priority":1`)
	require.Regexp(r, `^{"items":\[{"name":"checkout","version":1,"tenant":"Acme \\u0026 Co","priority":1,"stage":"new","jobs":1,"since":"[^"]+","for":"resume"}]}`,
		r.get("/waiting?name=checkout&tenant=Acme+%26+Co"))
	r.post("/sagas/"+r.first("id", run)+"/cancel", `{"reason":"seen"}`)
	r.do("/definitions/resume", `{"name":"checkout","reason":"mended"}`)
}

func TestARequestNamesItsTenantAndLearnsNothingOfAnothers(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	run := r.post("/sagas", strings.Replace(acmesOrder, `"high"`, "-1", 1))
	require.Equal(t, "-1", r.first("priority", run))
	refusal := r.call(http.StatusConflict, "POST /sagas", strings.Replace(acmesOrder, "Acme & Co", "rival", 1))
	require.Contains(t, refusal, "another tenant")
	require.NotContains(t, refusal, r.first("id", run))
	require.NotContains(t, refusal, "Acme")
	for _, bad := range []string{"2", `"urgent"`, "0.5", "[]"} {
		require.Contains(t, r.call(http.StatusBadRequest, "POST /sagas", strings.Replace(acmesOrder, `"high"`, bad, 1)), "low, normal or high")
	}

	r.do("/schedules", strings.Replace(monthly, "{", `{"tenant":"acme","priority":"low",`, 1))
	require.Contains(t, r.get("/schedules"), `"tenant":"acme","priority":-1`)
	r.call(http.StatusConflict, "POST /schedules", monthly)
}

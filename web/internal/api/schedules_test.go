package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const monthly = `{"id":"seat/1 A","cron":"@monthly","zone":"Europe/Berlin","anchor":"2090-01-31T09:00:00+01:00","name":"checkout","input":` + receipt + `,"reason":"card ` + secret + `"}`

func (r *rig) keepASchedule() {
	const one = "/schedules/one?id=seat%2F1+A"
	r.do("/schedules", monthly)
	r.do("/schedules", monthly)
	require.Equal(r, 1, strings.Count(r.get("/audit?action=schedule"), `"actor":"ada","via":"api"`))
	require.Contains(r, r.get(one), `"input":{"seat":"1A","card":"[hidden]"}`)

	r.do("/schedules/pause", `{"id":"seat/1 A","reason":"`+secret+` is disputed"}`)
	require.Equal(r, "[hidden] is disputed", r.first("pause_reason", r.get("/schedules?state=paused&prefix=seat/&name=checkout")))
	r.do("/schedules/resume", `{"id":"seat/1 A","missed":"skip","reason":"settled"}`)
	require.Equal(r, "2090-01-31T08:00:00Z", r.first("next_at", r.get("/schedules?state=active")))
	r.do("/schedules/remove", `{"id":"seat/1 A","reason":"left"}`)
	r.call(http.StatusNotFound, "GET "+one, "")
}

func TestABadScheduleIsRefusedByName(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for _, c := range []struct{ old, new, want string }{
		{"@monthly", "@fortnightly", "@fortnightly"},
		{"Berlin", "Berln", "Europe/Berln"},
		{"2090-01-31T09:00:00+01:00", "2h", "if it were sent again"},
		{"2090-01-31T09:00:00+01:00", "tomorrow 09:00 UTC", "if it were sent again"},
		{"+01:00", "", "no time zone"},
		{"card " + secret, " ", "reason is required"},
		{`"card":"` + secret, `"card":"[hidden]`, "[hidden]"},
	} {
		require.Contains(t, r.call(http.StatusUnprocessableEntity, "POST /schedules", strings.Replace(monthly, c.old, c.new, 1)), c.want)
	}
	require.Contains(t, r.call(http.StatusUnprocessableEntity, "POST /schedules/resume", `{"id":"a","reason":"why"}`), "skip or start")
	require.Contains(t, r.call(http.StatusUnprocessableEntity, "GET /schedules?state=asleep", ""), "asleep")
}

package calendar_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/jobs/internal/calendar"
)

func at(text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	t, err := time.Parse("2006-01-02T15:04Z07:00", text)
	if err != nil {
		panic(err)
	}
	return t.UTC()
}

func ticks(t *testing.T, n int, timings ...store.Timing) (found []time.Time) {
	t.Helper()
	c, err := calendar.New(timings...)
	require.NoError(t, err)
	for tick := (store.Tick{}); len(found) < n; found = append(found, tick.At) {
		tick, err = c.Next(tick)
		require.NoError(t, err)
	}
	return found
}

func TestTicks(t *testing.T) {
	for _, c := range []struct{ about, cron, zone, anchor, since, want string }{
		{"a skipped time fires just after the gap", "30 2 * * *", "Europe/Berlin", "", "2024-03-30T00:00Z",
			"2024-03-30T02:30+01:00 2024-03-31T03:00+02:00 2024-04-01T02:30+02:00"},
		{"a repeated time fires once", "30 2 * * *", "Europe/Berlin", "", "2024-10-26T12:00Z", "2024-10-27T02:30+02:00 2024-10-28T02:30+01:00"},
		{"so it has passed for a schedule made during the repeat", "30 2 * * *", "Europe/Berlin", "", "2024-10-27T02:10+01:00", "2024-10-28T02:30+01:00"},
		{"all times in a gap are one tick", "*/30 * * * *", "America/New_York", "", "2024-03-10T01:00-05:00",
			"2024-03-10T01:30-05:00 2024-03-10T03:00-04:00 2024-03-10T03:30-04:00"},
		{"a gap at midnight", "@daily", "America/Santiago", "", "2024-09-07T12:00Z", "2024-09-08T01:00-03:00 2024-09-09T00:00-03:00"},
		{"a gap of half an hour", "15 2 * * *", "Australia/Lord_Howe", "", "2024-10-05T00:00Z", "2024-10-06T02:30+11:00 2024-10-07T02:15+11:00"},
		{"a gap of a whole day", "0 9 * * *", "Pacific/Apia", "", "2011-12-29T08:00-10:00", "2011-12-29T09:00-10:00 2011-12-31T00:00+14:00 2011-12-31T09:00+14:00"},
		{"a gap beyond the zone's table", "30 2 * 3 SUN#L", "Europe/Berlin", "", "2090-01-01T00:00Z", "2090-03-26T03:00+02:00"},
		{"either day field may fit", "0 0 13 * FRI", "UTC", "", "2024-10-10T00:00Z", "2024-10-11T00:00Z 2024-10-13T00:00Z 2024-10-18T00:00Z"},
		{"Sunday is 7 too", "0 0 * * 7", "UTC", "", "2024-10-10T00:00Z", "2024-10-13T00:00Z"},
		{"the last day", "0 0 L * *", "UTC", "", "2024-02-01T00:00Z", "2024-02-29T00:00Z 2024-03-31T00:00Z"},
		{"a leap day eight years on", "0 0 29 2 *", "UTC", "", "2096-03-01T00:00Z", "2104-02-29T00:00Z"},
		{"monthly from the 31st", "@monthly", "Europe/Berlin", "2023-01-31T00:30+01:00", "2023-01-31T00:30+01:00",
			"2023-02-28T00:30+01:00 2023-03-31T00:30+02:00 2023-04-30T00:30+02:00 2023-05-31T00:30+02:00"},
		{"an anchor to come is the first tick", "@monthly", "UTC", "2024-01-30T09:00Z", "2023-06-01T00:00Z", "2024-01-30T09:00Z 2024-02-29T09:00Z 2024-03-30T09:00Z"},
		{"even in a repeated hour", "@daily", "Europe/Berlin", "2024-10-27T02:30+01:00", "2024-10-01T00:00Z", "2024-10-27T02:30+01:00 2024-10-28T02:30+01:00"},
		{"an old anchor owes nothing", "@monthly", "UTC", "1999-12-31T09:00Z", "2024-02-01T00:00Z", "2024-02-29T09:00Z"},
		{"yearly from a leap day", "@yearly", "UTC", "2024-02-29T09:00Z", "2026-06-01T00:00Z", "2027-02-28T09:00Z 2028-02-29T09:00Z"},
		{"weekly keeps its local time", "@weekly", "Europe/Berlin", "2024-03-27T09:00+01:00", "2024-03-28T00:00Z", "2024-04-03T09:00+02:00"},
		{"monthly with no anchor", "@monthly", "UTC", "", "2024-01-31T09:00Z", "2024-02-01T00:00Z"},
		{"five fields wait for the anchor", "0 9 * * *", "UTC", "2024-05-01T09:00Z", "2024-01-01T00:00Z", "2024-05-01T09:00Z 2024-05-02T09:00Z"},
		{"an interval ignores local clocks", "@every 1h", "Europe/Berlin", "", "2024-10-27T01:10+02:00", "2024-10-27T02:10+02:00 2024-10-27T02:10+01:00"},
		{"an interval keeps its anchor's phase", "@every 90m", "UTC", "2024-01-01T00:00Z", "2024-01-01T02:00Z", "2024-01-01T03:00Z 2024-01-01T04:30Z"},
	} {
		t.Run(c.about, func(t *testing.T) {
			var want []time.Time
			for text := range strings.FieldsSeq(c.want) {
				want = append(want, at(text))
			}
			require.Equal(t, want, ticks(t, len(want), store.Timing{Cron: c.cron, Zone: c.zone, Anchor: at(c.anchor), Since: at(c.since)}))
		})
	}
}

func TestEveryDayHasOneTickWhateverTheHourAndZone(t *testing.T) {
	for _, name := range []string{"Europe/Berlin", "America/New_York", "America/Havana", "Australia/Lord_Howe", "Africa/Casablanca", "Antarctica/Troll", "Pacific/Chatham"} {
		for _, cron := range []string{"0 0 * * *", "30 1 * * *", "30 2 * * *", "0 3 * * *", "59 23 * * *"} {
			since := at("2023-01-10T12:01Z")
			found := ticks(t, 730, store.Timing{Cron: cron, Zone: name, Since: since})
			zone, err := time.LoadLocation(name)
			require.NoError(t, err)
			year, month, day := found[0].In(zone).Date()
			for i, tick := range found {
				require.Equal(t, time.Date(year, month, day+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), tick.In(zone).Format(time.DateOnly), "%s in %s", cron, name)
			}
		}
	}
}

func TestNewRulesForAZoneDoNotRepeatATick(t *testing.T) {
	c, err := calendar.New(store.Timing{Cron: "30 2 * * *", Zone: "Europe/Berlin"})
	require.NoError(t, err)
	// It was stored by a host that had Berlin an hour further ahead.
	next, err := c.Next(store.Tick{At: at("2024-01-10T02:30+02:00"), Local: at("2024-01-10T02:30Z")})
	require.NoError(t, err)
	require.Equal(t, at("2024-01-11T02:30+01:00"), next.At)
}

func TestEachTimingHasItsOwnStretch(t *testing.T) {
	timings := []store.Timing{
		{Cron: "0 9 * * *", Zone: "Asia/Tokyo", Since: at("2024-01-01T12:00Z")},
		{Cron: "@yearly", Zone: "UTC", Since: at("2024-01-03T00:00Z")},
		{Cron: "0 1 * * *", Zone: "UTC", Since: at("2024-01-03T00:30Z")},
	}
	require.Equal(t, []time.Time{at("2024-01-02T00:00Z"), at("2024-01-03T00:00Z"), at("2024-01-03T01:00Z")}, ticks(t, 3, timings...))
	c, err := calendar.New(timings...)
	require.NoError(t, err)
	require.Equal(t, timings, c.From(store.Tick{At: at("2024-01-03T00:00Z")}))
	require.Equal(t, timings[2:], c.From(store.Tick{At: at("2024-01-03T01:00Z")}))
}

func TestTheLatestTickIsFoundWithoutCountingThemAll(t *testing.T) {
	for cron, want := range map[string]string{"@every 1s": "2090-03-05T10:07Z", "* 3 1 * *": "2090-03-01T03:59Z", "0 0 29 2 *": "2088-02-29T00:00Z"} {
		c, err := calendar.New(store.Timing{Cron: cron, Zone: "UTC", Since: at("2024-01-01T00:00Z")})
		require.NoError(t, err)
		first, err := c.After(time.Time{})
		require.NoError(t, err)
		require.Equal(t, at(want), c.Latest(first, at("2090-03-05T10:07Z")).At, cron)
		require.Equal(t, first, c.Latest(first, first.At), cron)
	}
}

func TestWhatIsWrongIsRefusedByName(t *testing.T) {
	for cron, want := range map[string]string{
		"": "five fields", "* * * *": "found 4", "0 0 0 * * *": "found 6", "61 * * * *": "minute goes up to 59", "70/5 * * * *": "not 70",
		"0 0 * * 1,": "empty item", "0 0 * FOO *": "FOO", "*/0 * * * *": "step", "@fortnightly": "@fortnightly", "@triggered": "names no times",
		"@every 30d": "such as 90s", "@every 500ms": "whole seconds", "@every -1h": "whole seconds", "CRON_TZ=UTC 0 0 * * *": "as the zone",
	} {
		_, err := calendar.New(store.Timing{Cron: cron, Zone: "UTC"})
		require.ErrorContains(t, err, want, cron)
		require.ErrorContains(t, err, `"`+cron+`"`)
	}
	for _, zone := range []string{"Mars/Olympus", "Local", "localtime", "europe/berlin", "Europe", "../UTC", "+01:00", ""} {
		_, err := calendar.New(store.Timing{Cron: "@daily", Zone: zone})
		require.ErrorContains(t, err, `zone "`+zone+`" is not known`)
	}
}

func FuzzTicksOnlyMoveForward(f *testing.F) {
	for _, cron := range []string{"30 2 * * *", "0 0 30 2 *", "22-2/3 * LW * MON#5", "@every 7s", "@monthly"} {
		f.Add(cron, uint32(1_711_846_000))
	}
	f.Fuzz(func(t *testing.T, cron string, seconds uint32) {
		c, err := calendar.New(store.Timing{Cron: cron, Zone: "Europe/Berlin", Since: time.Unix(0, 0)})
		if err != nil {
			return
		}
		now := time.Unix(int64(seconds), 0)
		if tick, err := c.After(now); err == nil {
			require.True(t, tick.At.After(now))
		}
	})
}

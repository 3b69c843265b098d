package console_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

const id = "0193a6f0-5c1e-7abc-8def-0123456789ab"

var now = time.Date(2030, 3, 14, 12, 0, 0, 0, time.UTC)

var spellings = map[string][]string{
	"2030-01-31T14:05:00Z": {
		"2030-01-31T14:05:00Z", "2030-01-31t14:05:00z", " 2030-01-31  14:05\r\n", "2030-01-31T14:05", "2030/1/31 2:05 pm", "31.01.2030 14:05 UTC",
		"1/31/2030, 2:05PM", "January 31st, 2030 at 14:05", "31 JAN 2030 14:05:00 GMT", "2030-01-31T15:05:00+01:00", "2030-01-31T15:05:00 01:00",
		"2030-01-31 09:05:00-05", "2030-01-31 15:05:00 +0100 CET", "2030-02-01T00:35+10:30", "2030-01-31\u00a014:05",
	},
	"2030-01-31T14:05:00.25Z": {"2030-01-31 14:05:00.25+00"},
	"2030-03-03T00:00:00Z":    {"2030-03-03", "3/3/2030", "3-Mar-2030"},
	"2030-03-14T10:00:00Z":    {"2h", "2 hours ago", "-120m", "now-2h", "last 2 hours", "today 10:00"},
	"2030-03-14T14:00:00Z":    {"in 2h", "+2h"},
	"2030-03-13T00:00:00Z":    {"Yesterday"},
}

func TestOrdinarySpellingsOfATimeAgree(t *testing.T) {
	for want, texts := range spellings {
		for _, text := range texts {
			at, err := console.ParseTime(text, now.In(time.FixedZone("", -8*3600)))
			require.NoError(t, err, text)
			require.Equal(t, want, at.Format(time.RFC3339Nano), text)
		}
	}
	at, err := console.ParseFutureTime("2h", now)
	require.NoError(t, err)
	require.Equal(t, now.Add(2*time.Hour), at)
}

func TestAnUnclearTimeIsRefusedWithTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"01/02/2030": "2030-02-01 or 2030-01-02", "2030-01-31 14:05 CST": "can mean several things", "31/01/30": "not a clear time",
		"2030-02-30": "not a clear time", "2030-01-31 25:00": "no such time", "2030-01-31 14:05 pm": "no such time",
		"14:05": "not a clear time", "1700000000": "not a clear time", "in 2h ago": "not a clear time",
	} {
		_, err := console.ParseTime(text, now)
		require.ErrorIs(t, err, jobs.ErrInvalid, text)
		require.ErrorContains(t, err, cause, text)
	}
}

func TestAStartTimeMustNameItsZone(t *testing.T) {
	for _, text := range []string{"2030-04-01 09:00", "2030-04-01", "tomorrow", "tomorrow 9:00 am"} {
		_, err := console.ParseFutureTime(text, now)
		require.ErrorContains(t, err, "time zone", text)
	}
	for _, text := range []string{"2030-04-01 09:00 utc", "2030-04-01T09:00:00Z", "2030-04-01 11:00 +02:00"} {
		at, err := console.ParseFutureTime(text, now)
		require.NoError(t, err, text)
		require.Equal(t, "2030-04-01T09:00:00Z", at.Format(time.RFC3339), text)
	}
}

func TestADurationNeedsClearUnits(t *testing.T) {
	for _, text := range []string{"90m", "1h30m", "1.5 Hours", "1 hour and 30 min", " 5400s\n", "0.0625d"} {
		got, err := console.ParseDuration(text)
		require.NoError(t, err, text)
		require.Equal(t, 90*time.Minute, got, text)
	}
	for _, text := range []string{"", "90", "5M", "1 month", "1,5h", "-1h", "1:30", "99999999999999999999d"} {
		_, err := console.ParseDuration(text)
		require.ErrorIs(t, err, jobs.ErrInvalid, text)
	}
}

func TestPastedIDsAndKeysLoseTheirWrapping(t *testing.T) {
	for _, text := range []string{id, strings.ToUpper(id), "\uFEFF " + id + "\u200b\r\n", `"` + id + `"`, id + ":ship"} {
		got, err := console.ParseID(text)
		require.NoError(t, err, text)
		require.Equal(t, id, got)
	}
	key, err := console.ParseKey(" `" + strings.ToUpper(id) + ":Ship.2:undo`\n")
	require.NoError(t, err)
	require.Equal(t, id+":Ship.2:undo", key)
	_, err = console.ParseKey(id)
	require.ErrorIs(t, err, jobs.ErrInvalid)
}

func TestAFilterIsReadAsTypedAndReportsEveryMistake(t *testing.T) {
	filter, err := console.ParseFilter(url.Values{
		"q": {" order-1 "}, "status": {"", "STUCK "}, "version": {"V2"}, "from": {"2030-01-31"}, "to": {"2030-01-31"}, "overdue": {"on"},
	}, now)
	require.NoError(t, err)
	day := time.Date(2030, 1, 31, 0, 0, 0, 0, time.UTC)
	require.Equal(t, jobs.Filter{Search: " order-1 ", Status: saga.Stuck, Version: 2, From: day, To: day.AddDate(0, 0, 1), Overdue: true}, filter)

	_, err = console.ParseFilter(url.Values{"status": {"dead"}, "name": {"a", "b"}, "retrying": {"maybe"}}, now)
	for _, name := range []string{"status: ", "name: ", "retrying: "} {
		require.ErrorContains(t, err, name)
	}
}

func TestAFilterIsNeverWiderThanItReads(t *testing.T) {
	for name, text := range map[string]string{"retrying": "false", "overdue": "No", "version": "v0"} {
		_, err := console.ParseFilter(url.Values{"name": {"pay"}, name: {text}}, now)
		require.ErrorContains(t, err, "would match any", name)
	}
}

func TestJSONIsReadAsEditorsSaveIt(t *testing.T) {
	value, err := console.ParseJSON([]byte("\uFEFF\r\n{\"a\": 12345678901234567890}\r\n\r\n"))
	require.NoError(t, err)
	require.Equal(t, `{"a": 12345678901234567890}`, string(value))
	for text, cause := range map[string]string{"{\n\"a\": 1,\n}": "line 3, column 1", "{“a”: 1}": "straight quotes", "\xff\xfe{\x00}\x00": "UTF-8", "{} {}": "line 1"} {
		_, err := console.ParseJSON([]byte(text))
		require.ErrorContains(t, err, cause)
	}
}

func FuzzAFilterSurvivesBeingShared(f *testing.F) {
	for _, texts := range spellings {
		for _, text := range texts {
			f.Add(text, url.Values{"to": {text}}.Encode())
		}
	}
	f.Add("", "q=%22"+id+"%22&status=Stuck&version=v3&retrying=1&name=a&step=b&code=c&limit=3&cursor=x")
	f.Fuzz(func(t *testing.T, from, query string) {
		values, _ := url.ParseQuery(query)
		values.Add("from", from)
		if _, err := console.ParsePaging(values); err != nil {
			require.ErrorIs(t, err, jobs.ErrInvalid)
		}
		filter, err := console.ParseFilter(values, now)
		if err != nil {
			require.ErrorIs(t, err, jobs.ErrInvalid)
			return
		}
		again, err := console.ParseFilter(console.FilterValues(filter), now.Add(time.Hour))
		require.NoError(t, err)
		require.Equal(t, filter, again)
	})
}

func FuzzTypedTextIsReadOrRefused(f *testing.F) {
	for _, text := range []string{id + ":a", "1h 30min", "\uFEFF{\"a\":[1]}", "{\n“"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		span, spanErr := console.ParseDuration(text)
		require.GreaterOrEqual(t, span, time.Duration(0))
		key, keyErr := console.ParseKey(text)
		if keyErr == nil {
			require.Regexp(t, `^[0-9a-f-]{36}:`, key)
		}
		value, jsonErr := console.ParseJSON([]byte(text))
		require.True(t, value == nil || json.Valid(value))
		for _, err := range []error{spanErr, keyErr, jsonErr} {
			if err != nil {
				require.ErrorIs(t, err, jobs.ErrInvalid)
			}
		}
	})
}

func TestAnAuditedActionMayBeTypedAsTheDashboardSpellsIt(t *testing.T) {
	filter, err := console.ParseAuditFilter(url.Values{"action": {"Mark done"}}, now)
	require.NoError(t, err)
	require.Equal(t, jobs.AuditFilter{Action: "mark_done"}, filter)
}

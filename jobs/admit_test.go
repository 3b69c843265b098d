package jobs_test

import (
	"cmp"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// Go and SQL each hold these rules. Equality is in repeat_test.go.
func TestGoAndSQLAdmitTheSameRefsSizesAndStartTimes(t *testing.T) {
	t.Parallel()
	wait := saga.Await("go", time.Hour, func(saga.Call[any], bool) error { return nil })
	cfg := ct.Sagas(saga.Define("go", 1, wait), saga.Define("sql", 1, wait))
	cfg.Limits = jobs.Limits{Input: 21, Ref: 10}
	pool, now := ct.Pool(t), time.Now()
	client := ct.New(t, pool, cfg)

	const badRef, tooLarge, tooFar = "ref", "22 bytes", "100 years"
	for i, row := range []struct {
		ref, input string
		start      time.Time
		refusal    string
	}{
		{ref: "0123456789"},
		{ref: "0123456789x", refusal: badRef},
		{ref: "ééééé"},
		{ref: "éééééx", refusal: badRef},
		{ref: "😀😀😀", refusal: badRef},
		{ref: " "},
		{ref: `'"\%~`},
		{ref: "\u00a0\u2027\u202a"},
		{ref: "\u200b\ufffd"},
		{ref: "\x01", refusal: badRef},
		{ref: "a\n", refusal: badRef},
		{ref: "\x1f", refusal: badRef},
		{ref: "\x7f", refusal: badRef},
		{ref: "\u009f", refusal: badRef},
		{ref: "\u2028", refusal: badRef},
		{ref: "\u2029", refusal: badRef},

		{input: `"1234567890123456789"`},
		{input: `"12345678901234567890"`, refusal: tooLarge},
		{input: `"éééééééééx"`},
		{input: `"éééééééééé"`, refusal: tooLarge},
		{input: `[1,1,1,1,1,1,1,1,1,1]`},
		{input: `[1,1,1,1,1,1,1,1,1,10]`, refusal: tooLarge},
		{input: `{"a":", \": ","b":[]}`},
		{input: `{"a":", \":  ","b":[]}`, refusal: tooLarge},
		{input: `["\\"," \n","<>&",10]`},
		{input: `["\\"," \n","<>&",100]`, refusal: tooLarge},

		{start: time.Date(1000, 1, 1, 0, 0, 0, 0, time.UTC)},
		{start: time.Unix(0, 0)},
		{start: time.Unix(1, 0)},
		{start: now.Add(-time.Hour)},
		{start: now.Add(time.Hour).In(time.FixedZone("", -8*3600))},
		{start: now.AddDate(100, 0, -2)},
		{start: now.AddDate(100, 0, 2), refusal: tooFar},
	} {
		req := saga.Request{Name: "go", Ref: cmp.Or(row.ref, fmt.Sprint(i)), Input: []byte(cmp.Or(row.input, "1")), StartAt: row.start}
		byGo, goErr := client.Enqueue(t.Context(), req)
		var id string
		sqlErr := pool.QueryRow(t.Context(), `SELECT id::text FROM oxbow.enqueue('sql', $1, $2, start_at => $3)`, req.Ref, req.Input, req.StartAt).Scan(&id)
		if row.refusal != "" {
			assert.ErrorContains(t, goErr, row.refusal, "in Go: %+v", row)
			assert.ErrorContains(t, sqlErr, row.refusal, "in SQL: %+v", row)
			continue
		}
		require.NoError(t, errors.Join(goErr, sqlErr), "%+v", row)
		bySQL, err := client.Get(t.Context(), id)
		require.NoError(t, err)
		for _, run := range []*saga.Run{byGo, bySQL} {
			want := run.CreatedAt
			if row.start.After(now) {
				want = row.start
			}
			assert.Equal(t, req.Ref, run.Ref)
			assert.WithinDuration(t, want, run.StartAt, time.Millisecond, "by %s: %+v", run.Name, row)
		}
	}
}

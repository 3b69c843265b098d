package jobs_test

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

type everything struct {
	Cents   int
	Rate    float64
	Exact   json.Number
	Gift    bool
	Note    string
	Quoted  int `json:",string"`
	At      time.Time
	ID      uuid.UUID
	From    netip.Addr
	Bytes   []byte
	Maybe   *int
	Any     any
	Inner   discounted
	Lines   []discounted
	Pair    [2]discounted
	Counts  map[string]int
	ByName  map[string]discounted
	Another *everything
}

func TestGoAndSQLAgreeOnWhatIsARepeat(t *testing.T) {
	t.Parallel()
	pool, ctx := ct.Pool(t), t.Context()
	// Those that enqueue have the older code, or none.
	old := ct.New(t, pool, ct.Sagas(charging[struct{ Cents int }]()))
	for _, client := range []*jobs.Client{old, ct.New(t, pool, ct.Sagas(charging[everything]()))} {
		_, err := client.Plan(ctx, "buy", 1)
		require.NoError(t, err)
	}
	zero, err := json.Marshal(everything{Cents: 5})
	require.NoError(t, err)

	for i, test := range []struct {
		a, b  string
		equal bool
	}{
		{`{"Cents":5}`, string(zero), true},
		{`{"Cents":6}`, string(zero), false},
		{`{}`, `{"Rate":0.0,"Exact":0e3,"Inner":{},"cents":0}`, true},
		{`{}`, `{"Rate":1e-30}`, false},
		{`{}`, `{"Gift":true}`, false},
		{`{}`, `{"Note":" "}`, false},
		{`{}`, `{"Quoted":"1"}`, false},
		{`{}`, `{"At":"1970-01-01T00:00:00Z"}`, false},
		{`{}`, `{"ID":"00000000-0000-0000-0000-000000000001"}`, false},
		{`{}`, `{"Maybe":0}`, false},
		{`{}`, `{"Any":0}`, false},
		{`{}`, `{"Lines":[]}`, false},
		{`{}`, `{"Counts":{}}`, false},
		{`{}`, `{"Another":{}}`, false},
		{`{}`, `{"Pair":[{},{"cents":1}]}`, false},
		{`{"Any":{}}`, `{"Any":{"a":0}}`, false},
		{`{"Counts":{"a":1}}`, `{"Counts":{"a":1,"b":0}}`, false},
		{`{"ByName":{}}`, `{"ByName":{"a":{"cents":0}}}`, false},
		{`{"ByName":{"a":{"cents":1}}}`, `{"ByName":{"a":{"discount":0,"cents":1}}}`, true},
		{`{"Lines":[{},{"cents":1}]}`, `{"Lines":[{"cents":0},{"cents":1,"discount":0}]}`, true},
		{`{"Lines":[{},{"cents":1}]}`, `{"Lines":[{"cents":1},{}]}`, false},
		{`{"Lines":[{}]}`, `{"Lines":[{},{}]}`, false},
		{`{"Another":{"Another":{"Cents":5}}}`, `{"Another":{"Another":` + string(zero) + `}}`, true},
	} {
		for j, pair := range [][2]string{{test.a, test.b}, {test.b, test.a}} {
			req := saga.Request{Name: "buy", Ref: fmt.Sprint(i, "-", j), Input: []byte(pair[0])}
			id := ct.Enqueue(t, old, req)
			req.Input = []byte(pair[1])
			run, err := old.Enqueue(ctx, req)
			if test.equal {
				require.NoError(t, err, pair)
			} else {
				require.ErrorIs(t, err, jobs.ErrConflict, pair)
			}
			require.Equal(t, id, run.ID)
			accepted := ct.Count(t, pool, `SELECT count(*) FROM oxbow.enqueue('buy', $1, $2, raise_errors => false) WHERE error IS NULL`, req.Ref, req.Input)
			require.Equal(t, test.equal, accepted == 1, "in SQL: %v", pair)
		}
	}
}

func TestARepeatFromTheNextVersionMayAddAFieldAtZero(t *testing.T) {
	t.Parallel()
	pool, v1 := ct.Pool(t), charging[price]()
	v2 := saga.Define("buy", 2, saga.Await("go", time.Hour, func(saga.Call[discounted], bool) error { return nil }))
	client := ct.New(t, pool, ct.Sagas(v1, v2))
	id := ct.Enqueue(t, client, v1.Request("r", price{9}))
	require.Equal(t, id, ct.Enqueue(t, client, v2.Request("r", discounted{Cents: 9})))
	exec(t, pool, `SELECT oxbow.enqueue('buy', 'r', '{"cents":9,"discount":0}', 2)`)
}

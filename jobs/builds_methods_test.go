package jobs_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// selfRead has one name, and so one plan, whatever its fields.
type selfRead[V any] struct{ Value V }

func (s selfRead[V]) MarshalJSON() ([]byte, error)     { return json.Marshal(s.Value) }
func (s *selfRead[V]) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &s.Value) }

func TestAFieldAddedBehindJSONMethodsWaitsForABuildThatHasIt(t *testing.T) {
	t.Parallel()
	for _, door := range []string{"Go", "SQL"} {
		t.Run(door, func(t *testing.T) {
			t.Parallel()
			pool, def := ct.Pool(t), charging[selfRead[discounted]]()
			newer := ct.Start(t, pool, brisk(def))
			require.NoError(t, newer.Stop(t.Context()))
			old := ct.Start(t, pool, brisk(charging[selfRead[price]]()))
			ct.Run(t, newer, def.Request("without", selfRead[discounted]{discounted{Cents: 9}}), saga.Completed)
			req, id := def.Request("with", selfRead[discounted]{discounted{9, 1}}), ""
			if door == "Go" {
				id = ct.Enqueue(t, old, req)
			} else {
				require.NoError(t, pool.QueryRow(t.Context(), `SELECT id::text FROM oxbow.enqueue('buy', 'with', $1)`, req.Input).Scan(&id))
			}
			pgtest.Eventually(t, "an alert names the field", func() bool {
				return ct.Count(t, pool, `SELECT count(*) FROM oxbow.alerts WHERE kind = 'unserved' AND message LIKE '%the field discount in the input%'`) == 1
			})
			require.NoError(t, newer.Start(t.Context()))
			require.JSONEq(t, `"{{9 1}}"`, string(ct.Wait(t, old, id, saga.Completed).Outputs["charge"]))
		})
	}
}

func TestAResultsFieldBehindJSONMethodsWaitsForABuildThatHasIt(t *testing.T) {
	t.Parallel()
	pool, def := ct.Pool(t), relay("output", selfRead[discounted]{discounted{9, 1}})
	newer := ct.Start(t, pool, brisk(def))
	id := ct.Enqueue(t, newer, def.Request("r", order{}))
	ct.Until(t, newer, id, "the result is stored", func(run *saga.Run) bool { return run.Outputs["from"] != nil })
	require.NoError(t, newer.Stop(t.Context()))
	old := ct.Start(t, pool, brisk(relay("output", selfRead[price]{})))
	require.NoError(t, old.Signal(t.Context(), id, "go", true))
	awaitLeft(t, pool, 1)
	require.NoError(t, newer.Start(t.Context()))
	require.JSONEq(t, `"{{9 1}}"`, string(ct.Wait(t, old, id, saga.Completed).Outputs["use"]))
}

func TestAMistypedFieldBehindJSONMethodsIsRefusedOrSticks(t *testing.T) {
	t.Parallel()
	pool, typo := ct.Pool(t), json.RawMessage(`{"amount":500}`)
	client := ct.Start(t, pool, jobs.WithTiming(ct.Sagas(charging[selfRead[price]]()), 0, time.Second))
	_, err := client.Enqueue(t.Context(), saga.Request{Name: "buy", Ref: "go", Input: typo})
	require.ErrorContains(t, err, "amount is not a known field")
	var id string
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT id::text FROM oxbow.enqueue('buy', 'sql', $1)`, typo).Scan(&id))
	require.Empty(t, ct.Wait(t, client, id, saga.Stuck).Outputs)
}

// rawKept holds on to the JSON that it was given, as many SDKs' types do.
type rawKept[V any] struct {
	Value V
	raw   json.RawMessage
}

func (r rawKept[V]) MarshalJSON() ([]byte, error) { return json.Marshal(r.Value) }
func (r rawKept[V]) String() string               { return fmt.Sprint(r.Value) }
func (r *rawKept[V]) UnmarshalJSON(data []byte) error {
	r.raw = slices.Clone(data)
	return json.Unmarshal(data, &r.Value)
}

func TestAFieldThatAnOldBuildOnlyKeepsAsJSONWaitsForABuildThatHasIt(t *testing.T) {
	t.Parallel()
	full := json.RawMessage(`{"cents":9,"discount":1}`)
	for _, way := range []string{"input", "signal"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			pool := ct.Pool(t)
			before, after, input, step := saga.Runnable(charging[rawKept[price]]()), saga.Runnable(charging[rawKept[discounted]]()), full, "charge"
			if way == "signal" {
				before, after, input, step = relay(way, rawKept[price]{}), relay(way, rawKept[discounted]{}), json.RawMessage(`{}`), "use"
			}
			old, newer := ct.Start(t, pool, brisk(before)), ct.Start(t, pool, brisk(after))
			require.NoError(t, newer.Stop(t.Context()))
			plan := sure(after.Plan())(t)
			id := ct.Enqueue(t, newer, saga.Request{Name: plan.Name, Ref: "r", Input: input})
			if way == "signal" {
				require.NoError(t, newer.Signal(t.Context(), id, "from", full))
				require.NoError(t, newer.Signal(t.Context(), id, "go", true))
			}
			awaitLeft(t, pool, 1)
			require.NoError(t, newer.Start(t.Context()))
			require.JSONEq(t, `"{9 1}"`, string(ct.Wait(t, old, id, saga.Completed).Outputs[step]))
		})
	}
}

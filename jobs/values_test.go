package jobs_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/propagation"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/tracing"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

type pointerCents struct{ n int }

func (c *pointerCents) MarshalJSON() ([]byte, error)    { return json.Marshal(c.n) }
func (c *pointerCents) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &c.n) }

type privateCharge struct {
	Cents int
	id    string
}

func TestAValueArrivesAsGivenOrIsRefusedByEveryDoor(t *testing.T) {
	t.Parallel()
	approve := saga.Await("approve", time.Hour, func(saga.Call[string], pointerCents) error { return nil })
	def := saga.Define("pay", 1, approve, saga.Pivot("charge", func(context.Context, saga.Call[string]) (privateCharge, error) {
		return privateCharge{1, "ch_1"}, nil
	}))
	client, ctx := ct.Start(t, ct.Pool(t), ct.Sagas(def)), t.Context()
	_, err := client.Enqueue(ctx, def.Request("a", "M\xfcller"))
	require.ErrorIs(t, err, jobs.ErrShape)

	id := ct.Enqueue(t, client, def.Request("a", "Müller"))
	require.NoError(t, client.Signal(ctx, id, "approve", pointerCents{4200}))
	run := ct.Wait(t, client, id, saga.Stuck)
	require.Equal(t, pointerCents{4200}, approve.Output(run))
	require.Contains(t, run.Cause.Message, "id is unexported")
	require.ErrorIs(t, client.Settle(ctx, id+":charge", privateCharge{1, "ch_1"}, nil), jobs.ErrShape)
	require.NoError(t, client.Settle(ctx, id+":charge", privateCharge{Cents: 1}, nil))
}

func TestErrorTextLosesEverySecretThatItsHandlerCouldRead(t *testing.T) {
	t.Parallel()
	login := saga.NoUndo("login", func(_ context.Context, c saga.Call[int]) (grant, error) {
		return grant{pickyText(fmt.Sprint("tok_/", c.Input))}, nil
	})
	def := saga.Define("pay", 1,
		saga.ForEach("sellers", func(saga.Call[string]) []int { return []int{1, 2} }, login),
		saga.Pivot("charge", func(_ context.Context, c saga.Call[string]) (grant, error) {
			all := login.Outputs(c)
			return grant{"tok_own"}, saga.FailCode("bad_"+string(all[0].Token), fmt.Errorf(
				"%s tok_own https://a.test/?api_key=sk_1 4242 4242 4242 4242", url.QueryEscape(string(all[1].Token))))
		}))
	run := ct.Run(t, ct.Start(t, ct.Pool(t), ct.Sagas(def)), def.Request("a", ""), saga.Compensated)
	require.Equal(t, &saga.Cause{Step: "charge", Code: "bad_[hidden]", Message: "[hidden] [hidden] https://a.test/?api_key=[hidden] [hidden]"}, run.Cause)
}

func TestNotesAndBulkReasonsAreStoredWithoutSecrets(t *testing.T) {
	t.Parallel()
	pool, ctx := ct.Pool(t), asAda(t)
	client, run := stuckWithSecretsOn(t, pool)
	require.NoError(t, client.AddNote(ctx, run.ID, "saw tok_live"))
	require.NoError(t, client.AddNote(ctx, sure(client.Queue(ctx))(t).Stuck[0].ID, "saw hunter22"))
	sure(client.StartBulk(ctx, previewStuck(t, client, jobs.BulkRetry).Bulk.ID, jobs.BulkStart{Reason: "saw tok_live"}))(t)
	require.GreaterOrEqual(t, ct.Count(t, pool, `SELECT count(*) FROM oxbow.audit WHERE reason LIKE '%saw [hidden]%'`), 3)
	require.Zero(t, ct.Count(t, pool, `SELECT count(*) FROM oxbow.audit WHERE reason ~ 'tok_live|hunter22'`))
}

func TestTextThatWasStoredWithSecretsIsShownWithoutThem(t *testing.T) {
	t.Parallel()
	pool, ctx := ct.Pool(t), t.Context()
	_, run := stuckWithSecretsOn(t, pool)
	sure(pool.Exec(ctx, `
		UPDATE oxbow.history SET change = replace(change, 'no answer', 'saw tok_live');
		UPDATE oxbow.live SET message = 'saw tok_live';
		UPDATE oxbow.alerts SET message = 'saw tok_live'`))(t)
	client := ct.New(t, pool, jobs.Config{})
	for _, shown := range []any{
		sure(console.NewClient(client).Story(ctx, run.ID))(t), sure(client.List(ctx, jobs.Filter{}, jobs.Paging{}))(t),
		sure(client.Queue(ctx))(t), sure(client.Alerts(ctx, jobs.AlertFilter{}))(t),
	} {
		text := string(sure(json.Marshal(shown))(t))
		require.Contains(t, text, "saw [hidden]")
		require.NotContains(t, text, "tok_live")
	}
}

func TestTheWholeTraceContextReachesHandlersButNotOperators(t *testing.T) {
	t.Parallel()
	given := tracing.Context{Parent: "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01", State: "vendor=7", Baggage: "session=s3cret-value"}
	ctx := tracing.Propagator.Extract(t.Context(), propagation.MapCarrier{"traceparent": given.Parent, "tracestate": given.State, "baggage": given.Baggage})
	seen := make(chan tracing.Context, 2)
	def := saga.Define("pay", 1, saga.Pivot("charge", func(ctx context.Context, _ saga.Call[string]) (int, error) {
		seen <- tracing.Of(ctx)
		return 0, saga.Fail(errors.New("no s3cret-value"))
	}))
	pool := ct.Pool(t)
	worker := ct.Start(t, pool, ct.Sagas(def))
	for ref, client := range map[string]*jobs.Client{"here": worker, "elsewhere": ct.New(t, pool, jobs.Config{})} {
		run := ct.Wait(t, worker, sure(client.Enqueue(ctx, def.Request(ref, "")))(t).ID, saga.Compensated)
		got := <-seen
		require.Equal(t, []string{given.State, given.Baggage, given.Parent}, []string{got.State, got.Baggage, run.Trace})
		require.NotContains(t, string(sure(json.Marshal(sure(client.Story(ctx, run.ID))(t)))(t)), "s3cret")
	}
}

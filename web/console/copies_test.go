package console_test

import (
	"context"
	"errors"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

func TestASecretThatIsCopiedIntoAListOrAReasonIsHidden(t *testing.T) {
	t.Parallel()
	type gift struct {
		Codes []string `oxbow:"secret"`
		Note  string
	}
	def := saga.Define("s", 1,
		saga.ForEach("each", func(c saga.Call[gift]) []string { return append(c.Input.Codes, "plain") },
			saga.NoUndo("check", func(_ context.Context, c saga.Call[string]) (string, error) { return c.Input, nil })),
		saga.Pivot("pay", func(context.Context, saga.Call[gift]) (gift, error) { return gift{}, errors.New("timeout") }).Retry(saga.Policy{MaxAttempts: 1}))
	pool := ct.Pool(t)
	client, ctx := ct.Start(t, pool, ct.Sagas(def)), jobs.WithActor(t.Context(), "ops", "test")
	run := ct.Run(t, client, def.Request("r", gift{Codes: []string{"vch-first"}}), saga.Stuck)
	require.NoError(t, client.Stop(ctx))

	story, err := console.NewClient(client).Story(ctx, run.ID)
	require.NoError(t, err)
	require.JSONEq(t, `["[hidden]","plain"]`, string(story.Run.Outputs["each"]))
	require.JSONEq(t, `"[hidden]"`, string(story.Run.Outputs["check.0"]))

	preview, err := client.PreviewBulk(ctx, jobs.BulkRequest{Action: jobs.BulkMarkDone, Sagas: []jobs.Seen{{ID: run.ID, Revision: run.Revision}}})
	require.NoError(t, err)
	_, err = client.StartBulk(ctx, preview.Bulk.ID, jobs.BulkStart{Reason: "it paid vch-second", Output: []byte(`{"Codes":["vch-second"],"Note":"ok"}`)})
	require.NoError(t, err)
	_, err = client.StopBulk(ctx, preview.Bulk.ID, "wrong about vch-first")
	require.NoError(t, err)
	require.Equal(t, 2, ct.Count(t, pool, "SELECT count(*) FROM oxbow.audit WHERE reason LIKE '%[hidden]'"))
}

func TestAParentsSecretIsHiddenWhereverAChildsValuesHoldIt(t *testing.T) {
	t.Parallel()
	type payment struct {
		Token, Phrase, Voucher string `oxbow:"secret"`
		Digits                 int    `oxbow:"secret"`
	}
	type request struct {
		Header, Query, Order string
		Entered, Cents       int
		Worth                map[string]int
	}
	child := saga.Define("child", 1, saga.Pivot("send", func(_ context.Context, c saga.Call[request]) (request, error) { return c.Input, nil }))
	def := saga.Define("s", 1, saga.Pivot("pay", saga.Child[payment, request, int](child, func(c saga.Call[payment]) request {
		return request{"Bearer " + c.Input.Token, "q=" + url.QueryEscape(c.Input.Phrase), "o-943210", c.Input.Digits, 943210, map[string]int{c.Input.Voucher: 5}}
	}, nil)))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def, child))
	run := ct.Run(t, client, def.Request("r", payment{"tok_live_123456", "open/sesame&co", "vch-first", 4321}), saga.Completed)

	story, err := console.NewClient(client).Story(t.Context(), run.Steps[0].Child)
	require.NoError(t, err)
	want := `{"Header":"Bearer [hidden]","Query":"q=[hidden]","Order":"o-943210","Entered":"[hidden]","Cents":943210,"Worth":{"[hidden]":5}}`
	require.JSONEq(t, want, string(story.Run.Input))
	require.JSONEq(t, want, string(story.Run.Outputs["send"]))
}

package console_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/baggage"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

func TestASecretInTheBaggageIsHiddenInTextThatWasStoredWithIt(t *testing.T) {
	t.Parallel()
	def := saga.Define("s", 1, saga.Pivot("pay", func(context.Context, saga.Call[int]) (int, error) {
		return 0, saga.FailCode("bad_PLACE", fmt.Errorf("no session %s", "PLACE"))
	}))
	pool := ct.Pool(t)
	client := ct.Start(t, pool, ct.Sagas(def))
	carried, err := baggage.Parse("session_token=s3ss10n")
	require.NoError(t, err)
	run, err := client.Enqueue(baggage.ContextWithBaggage(t.Context(), carried), def.Request("r", 1))
	require.NoError(t, err)
	ct.Wait(t, client, run.ID, saga.Compensated)
	_, err = pool.Exec(t.Context(), `UPDATE oxbow.history SET change = replace(change, 'PLACE', 's3ss10n')`)
	require.NoError(t, err)

	door := console.NewClient(ct.New(t, pool, ct.Sagas(def)))
	run, err = door.Get(t.Context(), run.ID)
	require.NoError(t, err)
	require.Equal(t, &saga.Cause{Step: "pay", Code: "bad_[hidden]", Message: "no session [hidden]"}, run.Cause)
	story, err := door.Story(t.Context(), run.ID)
	require.NoError(t, err)
	require.NotContains(t, fmt.Sprint(*story.Run, story.History), "s3ss10n")
}

func TestADroppedPartsCauseIsScrubbedInACopy(t *testing.T) {
	t.Parallel()
	const stored = "card 4242424242424242"
	run := &saga.Run{Input: []byte("1"), Dropped: []saga.DroppedPart{{ID: "part", Cause: saga.Cause{Code: "no", Message: stored}}}}
	plan, err := saga.Define("s", 1, saga.Pivot("pay", func(context.Context, saga.Call[int]) (int, error) { return 0, nil })).Plan()
	require.NoError(t, err)
	require.Equal(t, "card [hidden]", console.MaskStory(&jobs.Story{Run: run, Plan: plan}).Run.Dropped[0].Cause.Message)
	require.Equal(t, stored, run.Dropped[0].Cause.Message)
}

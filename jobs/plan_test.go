package jobs_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func ruin(plan *saga.Plan) {
	*plan.Input = saga.Shape{}
	for step := range plan.Steps() {
		if step.Output != nil {
			*step.Output = saga.Shape{}
		}
		step.Name, step.Timeout = "ruined", 0
	}
	plan.Name, plan.Nodes[0] = "ruined", saga.PlanNode{}
}

func TestChangingAPlanOrShapeThatWasHandedOutChangesNothing(t *testing.T) {
	t.Parallel()
	charge := saga.Pivot("charge", func(context.Context, saga.Call[price]) (price, error) { return price{}, errors.New("no reply") })
	def := saga.Define("buy", 1,
		saga.Sequence(saga.NoUndo("quote", func(context.Context, saga.Call[price]) (int, error) { return 1, nil })),
		charge.Retry(saga.Policy{MaxAttempts: 1}),
	).Finally(func(context.Context, saga.Ended[price]) error { return nil })
	ctx, client := t.Context(), ct.Start(t, ct.Pool(t), ct.Sagas(def))
	run := ct.Run(t, client, def.Request("r", price{9}), saga.Stuck)

	handOut := func() (plans []*saga.Plan, output *saga.Shape, text string) {
		own, ownErr := def.Plan()
		stored, storedErr := client.Plan(ctx, "buy", 1)
		story, storyErr := client.Story(ctx, run.ID)
		definitions, definitionsErr := client.Definitions(ctx)
		preview, previewErr := client.PreviewBulk(ctx, jobs.BulkRequest{Action: jobs.BulkMarkDone, Filter: &jobs.Filter{Status: saga.Stuck}})
		require.NoError(t, errors.Join(ownErr, storedErr, storyErr, definitionsErr, previewErr))
		plans = []*saga.Plan{own, stored, story.Plan, definitions[0].Plan}
		encoded, err := json.Marshal([]any{plans, preview.Output})
		require.NoError(t, err)
		return plans, preview.Output, string(encoded)
	}
	plans, output, before := handOut()
	require.NoError(t, json.Unmarshal([]byte(`{"type":"boolean"}`), output))
	for _, plan := range plans {
		ruin(plan)
	}
	_, _, after := handOut()
	assert.JSONEq(t, before, after)
	_, err := client.Enqueue(ctx, saga.Request{Name: "buy", Ref: "wrong", Input: []byte(`true`)})
	require.ErrorIs(t, err, jobs.ErrShape)
}

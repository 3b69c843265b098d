package jobs_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestRetryOfARejectedSignalSaysThatItJudgesTheSameOne(t *testing.T) {
	var mended atomic.Bool
	def := saga.Define("reviewed", 1,
		saga.Pivot("capture", func(context.Context, saga.Call[int]) (int, error) { return 0, nil }),
		saga.Await("review", time.Hour, func(saga.Call[int], string) error {
			if !mended.Load() {
				return errors.New("not good enough")
			}
			return nil
		}))
	client := ct.Start(t, ct.Pool(t), ct.Sagas(def))
	id := ct.Enqueue(t, client, def.Request("1", 0))
	require.NoError(t, client.Signal(t.Context(), id, "review", "first"))
	run := ct.Wait(t, client, id, saga.Stuck)

	story, err := client.Story(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, jobs.Retry, story.Choices[0].Action)
	require.Contains(t, story.Choices[0].Effect, "the same signal")

	mended.Store(true)
	_, err = client.Resolve(t.Context(), id, jobs.Resolution{Action: jobs.Retry, Revision: run.Revision, Actor: "operator", Reason: "mended"})
	require.NoError(t, err)
	require.JSONEq(t, `"first"`, string(ct.Wait(t, client, id, saga.Completed).Outputs["review"]))
}

package jobs_test

import (
	"context"
	"io"
	"log/slog"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

func TestWhatAHandlerLogsIsScrubbed(t *testing.T) {
	t.Parallel()
	type login struct{ User, Password string }
	def := saga.Define("s", 1, saga.Pivot("p", func(ctx context.Context, c saga.Call[login]) (int, error) {
		failure := &url.Error{Op: "Get", URL: "https://pay.test/cards/4242424242424242?api_key=sk_live_abc", Err: io.EOF}
		saga.Logger(ctx).With("input", c.Input).Warn("tried "+c.Input.Password, slog.Group("call", "error", failure, "attempt", 7))
		return 0, nil
	}))
	log := ct.NewLog(t)
	client := ct.Start(t, ct.Pool(t), jobs.Config{Sagas: []saga.Runnable{def}, Logger: log.Logger()})
	run := ct.Run(t, client, def.Request("r", login{"ada", "hunter2"}), saga.Completed)
	for _, kept := range []string{run.ID, "ada", "pay.test/cards", "call.attempt=7"} {
		require.Contains(t, log.String(), kept)
	}
	require.NotRegexp(t, "hunter2|4242424242424242|sk_live", log.String())
}

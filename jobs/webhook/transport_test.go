package webhook_test

import (
	"io/fs"
	"net/http"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/jobs/webhook"
)

type transport func() error

func (t transport) RoundTrip(*http.Request) (*http.Response, error) { return nil, t() }

func TestATransportThatBreaksDownFailsItsTarget(t *testing.T) {
	for want, breakDown := range map[string]transport{
		"panic: no route to [hidden]": func() error { panic("no route to s3cr3t-path") },
		"ended its goroutine":         func() error { runtime.Goexit(); return nil },
		"nil *fs.PathError":           func() error { return (*fs.PathError)(nil) },
	} {
		sender := newSender(t, webhook.Target{Format: webhook.Slack, URL: "http://127.0.0.1/s3cr3t-path", Client: &http.Client{Transport: breakDown}})
		require.ErrorContains(t, sender.Send(t.Context(), jobs.Alert{Kind: jobs.AlertStuck}), want)
	}
}

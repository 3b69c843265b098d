// Package metrics serves a client's metrics to Prometheus.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	exporter "go.opentelemetry.io/otel/exporters/prometheus"
	sdk "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/exemplar"

	"github.com/oxbow/oxbow/web/console"
)

// maxScrapes bounds the requests that wait their turn at a slow database.
const maxScrapes = 16

// Handler returns the endpoint, which counts the client's calls from now on. It
// has a provider and a registry of its own, and leaves the application's alone.
func Handler(client *console.Client) http.Handler {
	registry := prometheus.NewRegistry()
	reader, err := exporter.New(exporter.WithRegisterer(registry), exporter.WithoutScopeInfo(), exporter.WithoutTargetInfo())
	if err == nil {
		// The definitions bound the series, so the SDK's own limit could only lose some.
		_, err = client.ExportMetrics(sdk.NewMeterProvider(
			sdk.WithReader(reader), sdk.WithCardinalityLimit(0), sdk.WithExemplarFilter(exemplar.AlwaysOffFilter)))
	}
	if err != nil {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "the metrics could not be set up: "+err.Error(), http.StatusInternalServerError)
		})
	}
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes})
}

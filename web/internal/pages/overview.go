package pages

import (
	"fmt"
	"time"

	"github.com/a-h/templ"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

const groupsOnOverview = 4

// A concern is trouble that is not a stuck saga, with where to look.
type concern struct {
	Tone              ui.Tone
	Text, Label, Path string
}

var whyHeld = map[jobs.ServiceState]string{jobs.ServiceOpen: "its breaker is open.", jobs.ServicePaused: "it is paused."}

func showOverview(r *request) (templ.Component, error) {
	window, err := console.ParseWindow(r.param("window"))
	if err != nil {
		return nil, err
	}
	stats, err := r.client.Stats(r.ctx, window)
	if err != nil {
		return nil, err
	}
	r.view.Now = stats.Now
	queue, err := r.readQueue()
	if err != nil {
		return nil, err
	}
	concerns, err := r.concerns(stats)
	return overviewPage(stats, queue, concerns), err
}

func (r *request) concerns(stats *jobs.Stats) (concerns []concern, err error) {
	for _, check := range stats.Warnings {
		c := concern{Tone: ui.Warning, Text: check.Finding + " " + check.Remedy}
		if check.Level == jobs.CheckFailed {
			c.Tone = ui.Danger
		}
		if check.Name == "unserved" || check.Name == "paused" {
			c.Label, c.Path = "See the definitions", "/definitions"
		}
		concerns = append(concerns, c)
	}
	contradicted, err := r.client.Alerts(r.ctx, jobs.AlertFilter{Kind: jobs.AlertContradicted, Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(contradicted) > 0 {
		concerns = append(concerns, concern{ui.Danger, "A service has given an answer that contradicts what a saga recorded.", "See the alerts", "/alerts"})
	}
	unstarted, err := r.client.Alerts(r.ctx, jobs.AlertFilter{Kind: jobs.AlertSchedule, Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(unstarted) > 0 {
		concerns = append(concerns, concern{ui.Danger, "Some scheduled sagas are not starting.", "See why", "/alerts"})
	}
	services, err := r.client.Services(r.ctx)
	if err != nil {
		return nil, err
	}
	for _, s := range services {
		if why := whyHeld[s.State]; why != "" {
			concerns = append(concerns, concern{ui.Warning, "Calls to " + s.Name + " are held: " + why, "See the services", "/services"})
		}
	}
	if r.Outbox == nil {
		return concerns, nil
	}
	lag, err := r.Outbox.Lag(r.ctx)
	if lag.Parked > 0 {
		concerns = append(concerns, concern{ui.Warning, "The outbox has " + ui.Count(lag.Parked, "parked event") + ".", "See the outbox", "/outbox"})
	}
	return concerns, err
}

// figure marks a count that is only a lower bound.
func figure(n int64, atLeast bool) string {
	if atLeast {
		return ui.Number(n) + "+"
	}
	return ui.Number(n)
}

func seconds(s float64) string { return ui.Span(time.Duration(s * float64(time.Second))) }

func throughputChart(series jobs.Series) ui.Chart {
	chart := ui.Chart{
		Summary: fmt.Sprintf("%s ended in the last %s", ui.Count(series.Total.Ended(), "saga"), series.Window),
		Stacked: true, Spell: func(n float64) string { return ui.Number(int64(n)) },
		Layers: []ui.Layer{{Name: "completed", Tone: ui.Good}, {Name: "compensated", Tone: ui.Undone}, {Name: "abandoned", Tone: ui.Plain}},
	}
	for _, p := range series.Points {
		chart.Bars = append(chart.Bars, ui.Bar{At: p.At, Values: []float64{float64(p.Completed), float64(p.Compensated), float64(p.Abandoned)}})
	}
	return chart
}

func durationChart(series jobs.Series) ui.Chart {
	chart := ui.Chart{
		Summary: fmt.Sprintf("Half ended within %s, and 95%% within %s", seconds(series.Total.P50Seconds), seconds(series.Total.P95Seconds)),
		Spell:   seconds,
		Layers:  []ui.Layer{{Name: "95th percentile", Tone: ui.Faint}, {Name: "median", Tone: ui.Active}},
	}
	for _, p := range series.Points {
		chart.Bars = append(chart.Bars, ui.Bar{At: p.At, Values: []float64{p.P95Seconds, p.P50Seconds}})
	}
	return chart
}

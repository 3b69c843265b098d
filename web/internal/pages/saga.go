package pages

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/diagram"
	"github.com/oxbow/oxbow/web/internal/ui"
)

// These bound a saga's page, however many items and rounds it has.
const (
	stepsPerPage        = 25
	eventsPerPage       = 30
	decisionsShown      = 8
	contradictionsShown = 3
	inputBytesShown     = 16 << 10
	outputBytesShown    = 4 << 10
)

// sagaView is one saga, masked, and the part of it that the address picks.
type sagaView struct {
	*jobs.Story
	Outline *console.Outline
	Family  console.Family
	// Step is the name or ID of a step or a group, and State a step's state. Either may be empty.
	Step, State string
	Tallies     []diagram.Tally
	Steps       window[saga.StepRun]
	Events      window[jobs.Event]
	Decisions   []decision
	// Deciding is the one whose forms are shown, if any.
	Deciding *decision
	Remarks  jobs.Remarks
	// Contradictions are the open alerts that only a person can close.
	Contradictions []jobs.Alert
	TraceID        string
	TraceLink      string
}

// window is one page of a list that is all in memory.
type window[T any] struct {
	Items             []T
	From, Size, Total int
}

func windowOf[T any](all []T, from, size int) window[T] {
	if from >= len(all) {
		from = 0
	}
	return window[T]{Items: all[from:min(from+size, len(all))], From: from, Size: size, Total: len(all)}
}

func showSaga(r *request) (templ.Component, error) {
	story, err := r.client.Story(r.ctx, r.sagaID())
	if err != nil {
		return nil, err
	}
	r.view.Now = story.Now
	v := &sagaView{Story: story, Outline: console.OutlineOf(story), Step: r.param("step"), State: strings.ToLower(r.param("state"))}
	steps := keeping(story.Run.Steps, func(step saga.StepRun) bool { return v.picks(step.ID) })
	v.Tallies = diagram.Tallies(steps)
	v.Decisions = decisionsOf(story, v.Outline)
	v.Deciding = pick(v.Decisions, v.picks)
	if refused := refusedStep(r.view.Refused, story.Run.ID); slices.ContainsFunc(v.Decisions, func(d decision) bool { return refused(d.Step.ID) }) {
		v.Deciding = pick(v.Decisions, refused)
	}

	steps = keeping(steps, func(step saga.StepRun) bool { return v.State == "" || console.StateOf(step) == v.State })
	if len(steps) > stepsPerPage {
		console.ByUrgency(steps)
	}
	v.Steps = windowOf(steps, r.position("steps"), stepsPerPage)

	events := keeping(story.History, func(event jobs.Event) bool { return v.picks(event.Step) })
	slices.Reverse(events)
	v.Events = windowOf(events, r.position("events"), eventsPerPage)
	v.TraceID, v.TraceLink = traceOf(story.Run, r.TraceURL)
	if v.Family, err = console.FamilyOf(r.ctx, r.client, story.Run); err != nil {
		return nil, err
	}
	if v.Remarks, err = r.client.Remarks(r.ctx, story.Run.ID); err != nil {
		return nil, err
	}
	v.Contradictions, err = r.client.Alerts(r.ctx, jobs.AlertFilter{SagaID: story.Run.ID, Kind: jobs.AlertContradicted, Limit: contradictionsShown})
	return sagaPage(v), err
}

func (r *request) sagaID() string { return tidy(r.http.Param("id")) }

func (v *sagaView) picks(id string) bool {
	return v.Step == "" || v.Outline.Within(id, v.Step)
}

func keeping[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// traceOf reads a W3C traceparent: version, trace ID, span ID and flags.
func traceOf(run *saga.Run, template string) (id, link string) {
	parts := strings.Split(run.Trace, "-")
	if len(parts) < 4 {
		return "", ""
	}
	fill := strings.NewReplacer("{trace_id}", url.QueryEscape(parts[1]), "{span_id}", url.QueryEscape(parts[2]), "{saga_id}", run.ID)
	return parts[1], fill.Replace(template)
}

// showPayload gives the whole of an input or output that its page has cut short.
func showPayload(r *request) (templ.Component, error) {
	story, err := r.client.Story(r.ctx, r.sagaID())
	if err != nil {
		return nil, err
	}
	payload := story.Run.Input
	if step := r.param("step"); step != "" {
		if payload = story.Run.Outputs[step]; payload == nil {
			return nil, mistake("Step " + ui.Cut(step, 100) + " has no output. Pick one from the saga's page.")
		}
	}
	return nil, r.http.String(http.StatusOK, ui.Indented(payload))
}

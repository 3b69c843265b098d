package pages

import (
	"strconv"

	"github.com/a-h/templ"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/web/internal/ui"
)

const outboxDecisionsShown = 10

func showOutbox(r *request) (templ.Component, error) {
	lag, err := r.Outbox.Lag(r.ctx)
	if err != nil {
		return nil, err
	}
	list := r.Outbox.Held
	if r.param("parked") != "" {
		list = r.Outbox.Parked
	}
	held, err := list(r.ctx, outbox.Page{After: int64(r.position("cursor")), Limit: rowsPerPage + 1})
	if err != nil {
		return nil, err
	}
	decisions, err := r.Outbox.Decisions(r.ctx, outbox.Page{Limit: outboxDecisionsShown})
	return outboxPage(lag, numberedPage(held, func(e outbox.HeldEvent) int64 { return e.Number }), decisions), err
}

func eventCount(n int) string { return figure(int64(n), n >= outbox.MaxCount) }

func eventForms(event outbox.HeldEvent) []ui.Form {
	hidden := map[string]string{"event": strconv.FormatInt(event.Number, 10)}
	about := "event " + hidden["event"] + " (" + event.Topic + ")"
	return []ui.Form{
		{Do: "retry", Hidden: hidden, Label: "Retry", About: about, Confirm: "Retry " + about, Effect: "The relay tries it now, with a fresh budget."},
		{
			Do: "discard", Hidden: hidden, Label: "Discard", About: about, Confirm: "Discard " + about, Tone: ui.Danger,
			Effect: "Gives the event up and lets the rest of its key go. An earlier attempt may still have reached the broker.",
		},
	}
}

var retryParkedForm = ui.Form{
	Do: "retry_parked", Label: "Retry all parked", Confirm: "Retry every parked event", Effect: "The relay tries each of them now, with a fresh budget.",
}

func (r *request) by(reason string) outbox.By {
	return outbox.By{Actor: ui.UserOf(r.ctx).Name, Reason: reason}
}

func decideEvent(r *request, reason string) (string, error) {
	number, err := r.number("event")
	if err != nil {
		return "", err
	}
	if r.word("do") == "discard" {
		return r.done("event_dropped", r.Outbox.Discard(r.ctx, number, r.by(reason)))
	}
	return r.done("event_retried", r.Outbox.Retry(r.ctx, number, r.by(reason)))
}

func retryParked(r *request, reason string) (string, error) {
	_, err := r.Outbox.RetryParked(r.ctx, r.by(reason))
	return r.done("event_retried", err)
}

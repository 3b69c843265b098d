package pages

import (
	"strconv"

	"github.com/a-h/templ"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

func showAlerts(r *request) (templ.Component, error) {
	kind, err := console.OneOf("kind", r.param("kind"), jobs.AlertKinds())
	if err != nil {
		return nil, err
	}
	alerts, err := r.client.Alerts(r.ctx, jobs.AlertFilter{Kind: kind, After: int64(r.position("cursor")), Limit: rowsPerPage + 1})
	return alertsPage(kind, r.Outbox != nil, numberedPage(alerts, func(a jobs.Alert) int64 { return a.ID })), err
}

// numberedPage makes a page of rows, of which one more than fit were asked for.
func numberedPage[T any](rows []T, number func(T) int64) *jobs.Page[T] {
	if len(rows) <= rowsPerPage {
		return &jobs.Page[T]{Items: rows}
	}
	return &jobs.Page[T]{Items: rows[:rowsPerPage], Next: strconv.FormatInt(number(rows[rowsPerPage-1]), 10)}
}

// alertSubject names what an alert is about. An alert holds no ref.
func alertSubject(alert jobs.Alert) string {
	return console.StepTitle(alert.Step) + " of " + alert.Name + " " + shortID(alert.SagaID)
}

func acknowledgeForm(alert jobs.Alert, about string) ui.Form {
	return ui.Form{
		Do: "acknowledge", Hidden: map[string]string{"alert": strconv.FormatInt(alert.ID, 10), "saga": alert.SagaID, "step": alert.Step},
		Label: "Acknowledge", Confirm: "Close the alert about " + about, About: about,
		Effect: "Closes the alert. A round or an Else that waits for this then starts, and nothing else changes. First put right at the service what the late answer reported.",
	}
}

func acknowledgeRestoreForm(alert jobs.Alert) ui.Form {
	f := acknowledgeForm(alert, "the restore")
	f.Effect = "Closes the alert and changes nothing else: the sagas that were unfinished still need a person before they roll back."
	return f
}

func acknowledge(r *request, reason string) (string, error) {
	id, err := r.number("alert")
	if err != nil {
		return "", err
	}
	return r.done("acknowledged", r.client.AcknowledgeAlert(r.ctx, id, reason))
}

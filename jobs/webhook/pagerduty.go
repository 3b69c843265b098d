package webhook

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/oxbow/oxbow/jobs"
)

const (
	pagerDutyURL   = "https://events.pagerduty.com/v2/enqueue"
	routingKeySize = 32
	// maxSummary is PagerDuty's limit, taken as bytes to be safe.
	maxSummary = 1024
)

// severities ranks the kinds. An overdue saga may yet finish by itself.
var severities = map[jobs.AlertKind]string{
	jobs.AlertStuck: "critical", jobs.AlertContradicted: "critical", jobs.AlertUnserved: "error", jobs.AlertOverdue: "warning",
	jobs.AlertOutbox: "error", jobs.AlertRestored: "critical", jobs.AlertSchedule: "error", jobs.AlertRefTaken: "warning",
}

type pagerDutyEvent struct {
	RoutingKey string            `json:"routing_key"`
	Action     string            `json:"event_action"`
	DedupKey   string            `json:"dedup_key"`
	Payload    *pagerDutyPayload `json:"payload,omitempty"`
	Client     string            `json:"client,omitempty"`
	Links      []pagerDutyLink   `json:"links,omitempty"`
}

type pagerDutyPayload struct {
	Summary   string     `json:"summary"`
	Source    string     `json:"source"`
	Severity  string     `json:"severity"`
	Timestamp string     `json:"timestamp"`
	Component string     `json:"component,omitempty"`
	Class     string     `json:"class"`
	Details   jobs.Alert `json:"custom_details"`
}

type pagerDutyLink struct {
	Href string `json:"href"`
	Text string `json:"text"`
}

func pagerDutyEventOf(alert jobs.Alert, routingKey string) pagerDutyEvent {
	event := pagerDutyEvent{RoutingKey: routingKey, Action: "resolve", DedupKey: alert.Key}
	if alert.Cleared() {
		return event
	}
	summary := strings.Join(strings.Fields(alert.Summary()+": "+alert.Message), " ")
	source := cmp.Or(alert.Name, "oxbow")
	if alert.Version > 0 {
		source += fmt.Sprintf(" v%d", alert.Version)
	}
	event.Action, event.Client = "trigger", "Oxbow"
	event.Payload = &pagerDutyPayload{
		Summary: cut(summary, maxSummary), Source: source, Severity: severities[alert.Kind],
		Timestamp: alert.RaisedAt.UTC().Format("2006-01-02T15:04:05.000Z"), Component: alert.Step, Class: string(alert.Kind), Details: alert,
	}
	if alert.URL != "" {
		event.Links = []pagerDutyLink{{alert.URL, linkText}}
	}
	return event
}

const linkText = "Open in Oxbow"

// cut shortens text to limit bytes of whole characters.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("…")], "") + "…"
}

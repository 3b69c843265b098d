package webhook_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/jobs/webhook"
)

// Page for what needs a person now, and open a ticket for everything.
func ExampleNew() {
	sender, err := webhook.New(
		webhook.Target{
			Format:     webhook.PagerDuty,
			RoutingKey: os.Getenv("PAGERDUTY_ROUTING_KEY"),
			Kinds:      []jobs.AlertKind{jobs.AlertStuck, jobs.AlertContradicted, jobs.AlertRestored, jobs.AlertUnserved, jobs.AlertSchedule, jobs.AlertOutbox},
		},
		webhook.Target{Format: webhook.Slack, URL: os.Getenv("SLACK_WEBHOOK_URL")},
		webhook.Target{URL: "https://tickets.example.com/oxbow", Secret: os.Getenv("TICKETS_SECRET")},
	)
	if err != nil {
		log.Fatal(err)
	}
	cfg := jobs.Config{OnAlert: sender.Send, DashboardURL: "https://ops.example.com/oxbow"}
	_ = cfg // add the sagas, and pass it to jobs.NewClient
}

func ExampleVerify() {
	const secret = "a secret that both ends have"
	tickets := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		event, err := webhook.Verify(r, secret)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnauthorized)
			return
		}
		// Open, update or close the ticket that has this key.
		fmt.Println(event.Type, event.Alert.Key, event.Summary)
	}))
	defer tickets.Close()

	sender, err := webhook.New(webhook.Target{URL: tickets.URL, Secret: secret})
	if err != nil {
		fmt.Println(err)
		return
	}
	alert := jobs.Alert{Key: "oxbow-1", Kind: jobs.AlertUnserved, Name: "checkout", Version: 2}
	if err := sender.Send(context.Background(), alert); err != nil {
		fmt.Println(err)
	}
	// Output: alert.raised oxbow-1 checkout v2 has unfinished sagas and no worker
}

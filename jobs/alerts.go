package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/jobs/internal/alerts"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

// AlertKind says what an [Alert] is about.
type AlertKind = jobtype.AlertKind

// The kinds of alert.
const (
	// AlertStuck means that a step needs an operator's decision.
	AlertStuck = jobtype.AlertStuck
	// AlertOverdue means that a saga has made no progress for Config.OverdueAfter,
	// or has missed its deadline after the pivot.
	AlertOverdue = jobtype.AlertOverdue
	// AlertContradicted means that an answer disagreed with a step's settled
	// outcome. It stays open until [Client.AcknowledgeAlert].
	AlertContradicted = jobtype.AlertContradicted
	// AlertUnserved means that a version has unfinished sagas and no worker.
	AlertUnserved = jobtype.AlertUnserved
	// AlertRestored means that the database may have lost writes; see [Restore]. It
	// stays open until [Client.ConfirmNothingLost] or [Client.AcknowledgeAlert].
	AlertRestored = jobtype.AlertRestored
	// AlertOutbox means that events in the schema's outbox are not going out. It
	// has no saga, and its code is parked, failing or backlog.
	AlertOutbox = jobtype.AlertOutbox
	// AlertSchedule means that schedules of a saga have ticks that are not starting.
	// It has no saga, and its code is held, unserved or late.
	AlertSchedule = jobtype.AlertSchedule
	// AlertRefTaken means that a tick started nothing, because the saga named had its
	// ref with other input. It stays open until [Client.AcknowledgeAlert].
	AlertRefTaken = jobtype.AlertRefTaken
)

// alertKinds are those that a saga or its definition can have.
var alertKinds = []AlertKind{AlertStuck, AlertOverdue, AlertContradicted, AlertRestored, AlertUnserved, AlertSchedule, AlertRefTaken}

// Alert is something that a person should know. It holds no input, output or ref.
// Its fields are those of [jobtype.Alert].
type Alert = jobtype.Alert

// AlertFilter picks alerts. The zero value picks the first 100 that are open.
// Its fields are those of [jobtype.AlertFilter].
type AlertFilter = jobtype.AlertFilter

// Alerts lists alerts, oldest first. Each saga's are listed by themselves, even
// if they were delivered as a group.
func (c *Client) Alerts(ctx context.Context, filter AlertFilter) ([]Alert, error) {
	if filter.Limit = cmp.Or(filter.Limit, 100); filter.Limit < 0 || filter.Limit > 1000 {
		return nil, fmt.Errorf("%w: the limit is %d; ask for 1 to 1,000 alerts at a time", ErrLimit, filter.Limit)
	}
	if kinds := AlertKinds(); filter.Kind != "" && !slices.Contains(kinds, filter.Kind) {
		return nil, fmt.Errorf("%w: %.40q is not a kind of alert; use one of %v", ErrInvalid, filter.Kind, kinds)
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := db.Alerts(ctx, filter)
	if err == nil {
		err = redactCauses(ctx, c, rows, func(a *jobtype.Alert) (string, *string, *string) { return a.SagaID, &a.Code, &a.Message })
	}
	if err != nil {
		return nil, err
	}
	listed := make([]Alert, len(rows))
	for i, row := range rows {
		listed[i] = c.linked(row)
	}
	return listed, nil
}

// AcknowledgeAlert closes an [AlertContradicted], [AlertRestored] or [AlertRefTaken], once
// someone has put right what it reported. It needs a reason, and is audited under the actor from
// [WithActor]. A repeat changes nothing. Other kinds clear with their cause.
// A round or an Else that a contradiction held up then starts.
func (c *Client) AcknowledgeAlert(ctx context.Context, id int64, reason string) error {
	db, act, err := c.acting(ctx, reason)
	if err != nil {
		return err
	}
	if act.Reason, err = c.redactAcknowledgement(ctx, db, id, act.Reason); err != nil {
		return err
	}
	switch kind, sagaID, err := db.AcknowledgeAlert(ctx, id, act); {
	case err != nil:
		return err
	case kind == "":
		return fmt.Errorf("%w: no alert has the ID %d; check the ID, or it may have been pruned", ErrNotFound, id)
	case kind != AlertContradicted && kind != AlertRestored && kind != AlertRefTaken:
		return fmt.Errorf("%w: alert %d is of kind %s, which clears by itself; deal with its cause instead", ErrInvalid, id, kind)
	case kind == AlertContradicted:
		return c.engine.Acknowledged(ctx, sagaID)
	}
	return nil
}

func (c *Client) linked(alert Alert) Alert {
	alert.Code, alert.Message = payload.RedactCode(alert.Code), payload.Redact(alert.Message)
	if base := strings.TrimRight(c.cfg.DashboardURL, "/"); base != "" {
		switch {
		case alert.Kind == AlertOutbox:
			alert.URL = base + "/alerts?kind=outbox" // not every dashboard has the outbox's page
		case alert.Kind == AlertSchedule:
			alert.URL = base + "/alerts?kind=schedule"
		case alert.SagaID != "" && !alert.Group:
			alert.URL = base + "/sagas/" + alert.SagaID
		default:
			alert.URL = base + "/queue"
		}
	}
	return alert
}

// alerting is the part of a started client that logs and delivers alerts.
func (c *Client) alerting() (engine.Extension, error) {
	if link := c.cfg.DashboardURL; link != "" {
		// The error leaves the address out, in case it holds a password.
		u, err := url.Parse(link)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || strings.ContainsAny(link, "?# <>|") {
			return engine.Extension{}, errors.New("Config.DashboardURL must be like https://ops.example.com/sagas, with no credentials, query or fragment")
		}
	}
	var hook alerts.Hook
	if c.cfg.OnAlert != nil {
		hook = func(ctx context.Context, row jobtype.Alert) error { return c.cfg.OnAlert(ctx, c.linked(row)) }
	}
	return alerts.Extension(hook, plumbing.Get(c.cfg).Alerts), nil
}

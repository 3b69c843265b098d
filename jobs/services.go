package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/jobs/internal/breaker"
	"github.com/oxbow/oxbow/jobs/internal/engine"
	"github.com/oxbow/oxbow/jobs/jobconfig"
)

// ServiceConfig sets the limits and the breaker of one service.
// Its fields are those of [jobconfig.ServiceConfig].
type ServiceConfig = jobconfig.ServiceConfig

// ServiceState says whether a service's calls go.
type ServiceState string

// The states of a service.
const (
	// ServiceHealthy means that calls go, within any limits.
	ServiceHealthy ServiceState = "healthy"
	// ServiceOpen means that the breaker holds all calls but a few trials.
	ServiceOpen ServiceState = "open"
	// ServiceRecovering means that held calls are being let through gradually.
	ServiceRecovering ServiceState = "recovering"
	// ServicePaused means that an operator holds all calls.
	ServicePaused ServiceState = "paused"
)

// Service is the health of one service that steps name.
type Service struct {
	Name  string       `json:"name"`
	State ServiceState `json:"state"`
	// Since is when State began. It is zero until a worker that calls the service starts.
	Since time.Time `json:"since,omitzero"`
	// LastError is the latest failure, without secrets. Refusals do not count.
	LastError   string    `json:"last_error,omitempty"`
	LastErrorAt time.Time `json:"last_error_at,omitzero"`
	// NextTrial is when an open breaker next tries held calls.
	NextTrial time.Time `json:"next_trial,omitzero"`
	// Held is how many calls wait for the breaker, a limit or a pause.
	Held int `json:"held"`
	// Concurrency, Rate and Per are the limits in force. Zero is no limit.
	Concurrency int           `json:"concurrency,omitempty"`
	Rate        int           `json:"rate,omitempty"`
	Per         time.Duration `json:"per,omitempty"`
	// TenantConcurrency, TenantRate and TenantPer are those in force for each tenant.
	TenantConcurrency int           `json:"tenant_concurrency,omitempty"`
	TenantRate        int           `json:"tenant_rate,omitempty"`
	TenantPer         time.Duration `json:"tenant_per,omitempty"`
	// PausedBy and PauseReason are set while it is paused.
	PausedBy    string `json:"paused_by,omitempty"`
	PauseReason string `json:"pause_reason,omitempty"`
}

// Services returns every service that a saga names, by name.
func (c *Client) Services(ctx context.Context) ([]Service, error) {
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := db.Services(ctx)
	if err != nil {
		return nil, err
	}
	services := make([]Service, len(rows))
	for i, row := range rows {
		shared, err := breaker.Decode(row.State)
		if err != nil {
			return nil, err
		}
		s := Service{
			Name: row.Name, State: cmp.Or(ServiceState(shared.Mode), ServiceHealthy), Since: shared.Since,
			LastError: payload.Redact(shared.LastError), LastErrorAt: shared.LastErrorAt, Held: row.Held,
			Concurrency: shared.Limits.Concurrency, Rate: shared.Limits.Rate, Per: shared.Limits.Per,
			TenantConcurrency: shared.TenantLimits.Concurrency, TenantRate: shared.TenantLimits.Rate, TenantPer: shared.TenantLimits.Per,
		}
		if pause := shared.Pause; pause != nil {
			s.State, s.Since, s.PausedBy, s.PauseReason = ServicePaused, pause.At, pause.Actor, payload.Redact(pause.Reason)
		} else if s.State == ServiceOpen {
			s.NextTrial = shared.TrialAt
		}
		services[i] = s
	}
	return services, nil
}

// PauseService holds all further calls to a service, undos too, until
// [Client.ResumeService]. Workers notice within a second, and calls in flight
// finish. It needs a reason, and is audited under the actor from [WithActor].
func (c *Client) PauseService(ctx context.Context, name, reason string) error {
	return c.changeService(ctx, "pause_service", name, reason, func(s *breaker.Shared, act machine.Audit, now time.Time) {
		if s.Pause == nil {
			s.Pause = &breaker.Pause{At: now}
		}
		s.Pause.Actor, s.Pause.Reason = act.Actor, act.Reason
	})
}

// ResumeService ends a pause, and lets the held calls through gradually. A
// breaker that was open stays so until a trial succeeds. It is audited like
// [Client.PauseService].
func (c *Client) ResumeService(ctx context.Context, name, reason string) error {
	return c.changeService(ctx, "resume_service", name, reason, func(s *breaker.Shared, _ machine.Audit, now time.Time) { s.Resume(now) })
}

func (c *Client) changeService(ctx context.Context, action, name, reason string, change func(*breaker.Shared, machine.Audit, time.Time)) error {
	if strings.TrimSpace(reason) == "" {
		return fmt.Errorf("%w: give a reason, for the audit log", ErrInvalid)
	}
	services, err := c.Services(ctx)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(services, func(s Service) bool { return s.Name == name }) {
		return fmt.Errorf("%w: no step names the service %.100q; check the list of services", ErrNotFound, name)
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return err
	}
	act := machine.Audit{Author: engine.Named(ctx), Action: action, Subject: name, Reason: payload.Redact(reason)}
	_, err = db.ChangeService(ctx, name, admission.Survey{}, func(r store.ServiceReading) (store.ServiceChange, error) {
		shared, err := breaker.Decode(r.State)
		if err != nil {
			return store.ServiceChange{}, err
		}
		change(shared, act, r.Now)
		state, err := json.Marshal(shared)
		return store.ServiceChange{State: state, Audit: &act}, err
	})
	return err
}

func limitsOf(concurrency, rate int, per time.Duration) breaker.Limits {
	if rate == 0 {
		return breaker.Limits{Concurrency: concurrency}
	}
	return breaker.Limits{Concurrency: concurrency, Rate: rate, Per: cmp.Or(per, time.Second)}
}

// addServices checks Config.Services and puts the gate in cfg.
func (c *Client) addServices(cfg *engine.Config) error {
	settings := map[string]breaker.Settings{}
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(c.cfg.Services)) {
		s := c.cfg.Services[name]
		need := func(ok bool, problem string) {
			if !ok {
				mistakes = append(mistakes, fmt.Errorf("Config.Services[%q]: %s", name, problem))
			}
		}
		need(min(s.Concurrency, s.Rate) >= 0 && max(s.Concurrency, s.Rate) <= 1_000_000, "Concurrency and Rate must be from 1 to 1,000,000, or 0 for no limit")
		need(min(s.TenantConcurrency, s.TenantRate) >= 0 && max(s.TenantConcurrency, s.TenantRate) <= 1_000_000,
			"TenantConcurrency and TenantRate must be from 1 to 1,000,000, or 0 for no limit")
		need(s.Per == 0 || s.Rate != 0 || s.TenantRate != 0, "Per has no Rate or TenantRate; set one, or leave Per out")
		need(s.Per == 0 || s.Per >= time.Second && s.Per <= 24*time.Hour, "Per must be from a second to 24 hours, or 0 for a second")
		need(s.Failures >= 0 && s.Failures <= breaker.MaxFailures, "Failures must be from 1 to 100, or 0 for the default")
		settings[name] = breaker.Settings{
			Limits: limitsOf(s.Concurrency, s.Rate, s.Per), Tenant: limitsOf(s.TenantConcurrency, s.TenantRate, s.Per), Failures: s.Failures,
		}
	}
	gate := breaker.New(settings)
	cfg.Gate, cfg.Extensions = gate, append(cfg.Extensions, gate.Extension())
	return errors.Join(mistakes...)
}

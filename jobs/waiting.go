package jobs

import (
	"cmp"
	"context"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/jobs/internal/breaker"
)

// WaitingStage is how far the sagas of a line have come.
type WaitingStage string

// The stages, most urgent first. A line for a worker is StageUnderWay, undos included, or StageNew.
const (
	StageUndo WaitingStage = "undo"
	// StageTimed means that the step's own deadline is running.
	StageTimed    WaitingStage = "timed"
	StageUnderWay WaitingStage = "under_way"
	// StageArriving is under way, before the pivot, and at this service for the first time.
	StageArriving WaitingStage = "arriving"
	StageNew      WaitingStage = "new"
)

var waitingStages = map[admission.Stage]WaitingStage{
	admission.Undo: StageUndo, admission.Timed: StageTimed, admission.Begun: StageUnderWay, admission.Arriving: StageArriving, admission.New: StageNew,
}

// WaitingFor is what a line needs first.
type WaitingFor string

// What a line can wait for.
const (
	// ForFreeWorker means that workers serve the definition, and its turn has not come.
	ForFreeWorker WaitingFor = "free_worker"
	// ForAnyWorker means that no live worker has the definition's code.
	ForAnyWorker WaitingFor = "any_worker"
	// ForResume means that the definition is paused.
	ForResume WaitingFor = "resume"
	// ForService means that a service's breaker, limit or pause holds the calls.
	ForService WaitingFor = "service"
	// ForBuild means that the builds which tried the step could not run it.
	ForBuild WaitingFor = "build"
)

// WaitingLine is the jobs of one definition, tenant, priority and stage that wait for the same thing.
type WaitingLine struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	// Tenant is empty for sagas with none. Jobs that wait for a build, and calls that a
	// service has let go and no worker has taken yet, are counted with those, whoever's they are.
	Tenant   string       `json:"tenant,omitempty"`
	Priority int          `json:"priority"`
	Stage    WaitingStage `json:"stage"`
	Jobs     int          `json:"jobs"`
	// AtLeast means that counting stopped at Jobs, to stay quick. A page with fewer lines counts further.
	AtLeast bool `json:"at_least,omitempty"`
	// Since is when the longest wait among the counted jobs began.
	Since time.Time  `json:"since"`
	For   WaitingFor `json:"for"`
	// Service is set if one holds the jobs, even while they need something else first.
	Service *HoldingService `json:"service,omitempty"`
}

// HoldingService is the part of a [Service] that says why it holds calls.
type HoldingService struct {
	Name        string        `json:"name"`
	State       ServiceState  `json:"state"`
	Concurrency int           `json:"concurrency,omitempty"`
	Rate        int           `json:"rate,omitempty"`
	Per         time.Duration `json:"per,omitempty"`
	// These are the limits on each tenant.
	TenantConcurrency int           `json:"tenant_concurrency,omitempty"`
	TenantRate        int           `json:"tenant_rate,omitempty"`
	TenantPer         time.Duration `json:"tenant_per,omitempty"`
}

// WaitingFilter picks the lines that match every field that is set.
type WaitingFilter struct {
	// Name is the saga's.
	Name   string
	Tenant string
}

// Waiting lists the jobs that are due and have not started, and what they wait for. The lines are in
// order of definition, then of what holds them, stage and priority. Sagas that wait for a time, a
// signal or a lock have no such job. It is as quick behind a backlog, and with any number of tenants.
func (c *Client) Waiting(ctx context.Context, f WaitingFilter, p Paging) (*Page[WaitingLine], error) {
	after, limit, err := p.open("waiting")
	if err != nil {
		return nil, err
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	lines, next, err := db.Waiting(ctx, store.WaitingQuery{Name: f.Name, Tenant: f.Tenant, After: after.text, Limit: limit, Lease: c.engine.Config().Timing.Lease})
	if err != nil {
		return nil, err
	}
	page := &Page[WaitingLine]{Items: make([]WaitingLine, len(lines))}
	if next != "" {
		page.Next = place{text: next}.cursor("waiting")
	}
	for i, l := range lines {
		page.Items[i] = WaitingLine{
			Name: l.Name, Version: l.Version, Tenant: l.Tenant, Priority: l.Priority, Stage: waitingStages[l.Stage],
			Jobs: l.Jobs, AtLeast: l.AtLeast, Since: l.Since, For: firstNeed(l.WaitingRoom),
		}
		if page.Items[i].Service, err = holderOf(l.WaitingRoom); err != nil {
			return nil, err
		}
	}
	return page, nil
}

func firstNeed(room *store.WaitingRoom) WaitingFor {
	switch {
	case room.Paused:
		return ForResume
	case !room.Served:
		return ForAnyWorker
	case room.Lacking:
		return ForBuild
	case room.Service != "":
		return ForService
	}
	return ForFreeWorker
}

// holderOf does without [Client.Services], which counts every held call.
func holderOf(room *store.WaitingRoom) (*HoldingService, error) {
	if room.Service == "" {
		return nil, nil
	}
	shared, err := breaker.Decode(room.ServiceState)
	if err != nil {
		return nil, err
	}
	s := &HoldingService{
		Name: room.Service, State: cmp.Or(ServiceState(shared.Mode), ServiceHealthy),
		Concurrency: shared.Limits.Concurrency, Rate: shared.Limits.Rate, Per: shared.Limits.Per,
		TenantConcurrency: shared.TenantLimits.Concurrency, TenantRate: shared.TenantLimits.Rate, TenantPer: shared.TenantLimits.Per,
	}
	if shared.Pause != nil {
		s.State = ServicePaused
	}
	return s, nil
}

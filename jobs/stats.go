package jobs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/saga"
)

// Stats is the overview of all sagas. Every process sees the same figures, and
// none is cached.
type Stats struct {
	// Now is the database's time.
	Now    time.Time `json:"now"`
	Counts Counts    `json:"counts"`
	// Definitions has the counts of each version, without its plan.
	Definitions []Definition `json:"definitions"`
	// Steps has each step where sagas are, or that has caused a rollback, by saga and step.
	Steps    []StepStats `json:"steps"`
	Series   Series      `json:"series"`
	Warnings []Check     `json:"warnings"`
}

// Counts are sagas by status. The finished ones are those still kept.
type Counts struct {
	Running      int64 `json:"running"`
	Compensating int64 `json:"compensating"`
	Stuck        int64 `json:"stuck"`
	Completed    int64 `json:"completed"`
	Compensated  int64 `json:"compensated"`
	Abandoned    int64 `json:"abandoned"`
	// Retrying, Waiting and Overdue are among Running and Compensating.
	Retrying int64 `json:"retrying"`
	Waiting  int64 `json:"waiting"`
	Overdue  int64 `json:"overdue"`
	// AtLeast means that those five are lower bounds, since only the oldest
	// 100,000 sagas under way were counted. The others are always exact.
	AtLeast bool `json:"at_least,omitempty"`
}

// Of returns the count of one status.
func (c Counts) Of(status saga.Status) int64 { return *c.field(status) }

// Live is the unfinished sagas.
func (c Counts) Live() int64 { return c.Running + c.Compensating + c.Stuck }

// Finished is the finished sagas.
func (c Counts) Finished() int64 { return c.Completed + c.Compensated + c.Abandoned }

func (c *Counts) field(status saga.Status) *int64 {
	if i := slices.Index(Statuses(), status); i >= 0 {
		return [...]*int64{&c.Running, &c.Compensating, &c.Stuck, &c.Completed, &c.Compensated, &c.Abandoned}[i]
	}
	return new(int64)
}

func (c *Counts) add(count store.Count) {
	*c.field(count.Status) += count.Sagas
	c.Retrying, c.Waiting, c.Overdue = c.Retrying+count.Retrying, c.Waiting+count.Waiting, c.Overdue+count.Overdue
}

func totalOf(counts []store.Count) (total Counts) {
	for _, count := range counts {
		total.add(count)
	}
	total.AtLeast = total.Running+total.Compensating >= store.CountLimit
	return total
}

// StepStats is one step of one saga, over all versions.
type StepStats struct {
	Name string `json:"name"`
	// Step is empty for rollbacks that no step caused, such as a cancel.
	Step string `json:"step"`
	// Counts has the unfinished sagas that are at the step, and the finished ones
	// that it is the cause of.
	Counts Counts `json:"counts"`
	// OldestSeconds is the longest that a running or compensating saga has been at
	// the step. Waits for a signal or a delay do not count.
	OldestSeconds float64 `json:"oldest_seconds"`
	// OldestStuckSeconds is the longest that a saga has been stuck there.
	OldestStuckSeconds float64 `json:"oldest_stuck_seconds"`
	// CompensationRate is the share, from 0 to 1, of the saga's endings within the
	// window that were rollbacks caused by the step.
	CompensationRate float64 `json:"compensation_rate"`
}

// Stats returns the overview. The window, by default [LastHour], is that of the
// series and the compensation rates.
func (c *Client) Stats(ctx context.Context, window Window) (*Stats, error) {
	window = cmp.Or(window, LastHour)
	resolution, known := resolutions[window]
	if !known {
		return nil, fmt.Errorf("%w: %.40q is not a window; use one of %v", ErrInvalid, window, Windows())
	}
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	v, err := c.vitals(ctx, db)
	if err != nil {
		return nil, err
	}
	series := emptySeries(window, v.server.Now)
	endings, err := db.Endings(ctx, resolution.Width, series.Points[0].At)
	if err != nil {
		return nil, err
	}
	series.fill(endings)
	warnings := []Check{durabilityCheck(v.server), v.workersCheck(), v.unservedCheck(), v.pausedCheck(), v.snapshotCheck()}
	return &Stats{
		Now: v.server.Now, Counts: totalOf(v.counts), Definitions: v.definitions, Steps: stepStats(v.counts, endings), Series: series,
		Warnings: slices.DeleteFunc(warnings, func(c Check) bool { return c.Level == CheckOK }),
	}, nil
}

func stepStats(counts []store.Count, endings []store.Endings) []StepStats {
	steps, atLeast := []StepStats{}, totalOf(counts).AtLeast
	positions := map[[2]string]int{}
	step := func(name, step string) *StepStats {
		i, known := positions[[2]string{name, step}]
		if !known {
			i, steps = len(steps), append(steps, StepStats{Name: name, Step: step, Counts: Counts{AtLeast: atLeast}})
			positions[[2]string{name, step}] = i
		}
		return &steps[i]
	}
	for _, count := range counts {
		if count.Status == saga.Completed {
			continue
		}
		s := step(count.Name, count.Step)
		s.Counts.add(count)
		oldest := &s.OldestSeconds
		if count.Status == saga.Stuck {
			oldest = &s.OldestStuckSeconds
		}
		*oldest = max(*oldest, count.Oldest.Seconds())
	}
	ended := map[string]int64{}
	for _, e := range endings {
		ended[e.Name] += e.Sagas
	}
	for _, e := range endings {
		if e.At.IsZero() && e.Status == saga.Compensated {
			step(e.Name, e.Step).CompensationRate = float64(e.Sagas) / float64(ended[e.Name])
		}
	}
	slices.SortFunc(steps, func(a, b StepStats) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Step, b.Step)) })
	return steps
}

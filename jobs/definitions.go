package jobs

import (
	"context"
	"slices"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/jobs/jobtype"
	"github.com/oxbow/oxbow/saga"
)

// Definition is one stored version of a saga, and how it is doing.
type Definition struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	// Plan is set by [Client.Definitions] alone.
	Plan   *saga.Plan `json:"plan,omitempty"`
	Counts Counts     `json:"counts"`
	// Workers are the IDs of the live workers that have its code.
	Workers []string `json:"workers"`
	Paused  bool     `json:"paused"`
	// Drained means that it certainly has no unfinished saga and that no schedule names
	// it, so that its code may go once nothing enqueues it any more.
	Drained      bool      `json:"drained"`
	RegisteredAt time.Time `json:"registered_at"`
}

// Unserved reports whether it has unfinished sagas and no worker to run them.
func (d Definition) Unserved() bool { return len(d.Workers) == 0 && d.Counts.Live() > 0 }

// Definitions lists every stored version, by name and then newest first.
func (c *Client) Definitions(ctx context.Context) ([]Definition, error) {
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	definitions, _, err := c.census(ctx, db)
	if err != nil {
		return nil, err
	}
	plans, err := db.Plans(ctx)
	for _, plan := range plans {
		if i := indexOfVersion(definitions, plan.Name, plan.Version); i >= 0 {
			definitions[i].Plan = plan
		}
	}
	return definitions, err
}

func indexOfVersion(definitions []Definition, name string, version int) int {
	return slices.IndexFunc(definitions, func(d Definition) bool { return d.Name == name && d.Version == version })
}

// census returns every version with its counts, and those counts by step.
func (c *Client) census(ctx context.Context, db *store.Store) ([]Definition, []store.Count, error) {
	counts, err := db.Counts(ctx)
	if err != nil {
		return nil, nil, err
	}
	versions, err := db.Versions(ctx, c.engine.Config().Timing.Lease)
	definitions, atLeast := make([]Definition, len(versions)), totalOf(counts).AtLeast
	for i, v := range versions {
		d := Definition{Name: v.Name, Version: v.Version, Workers: v.Workers, Paused: v.Paused, RegisteredAt: v.RegisteredAt}
		for _, count := range counts {
			if count.Name == v.Name && count.Version == v.Version {
				d.Counts.add(count)
			}
		}
		d.Counts.AtLeast, d.Drained = atLeast, !atLeast && d.Counts.Live() == 0 && !v.Scheduled
		definitions[i] = d
	}
	return definitions, counts, err
}

// Worker is a started client: its ID and Host, what it Serves, how many steps it
// is Running, and whether it is Alive.
// Its fields are those of [jobtype.Worker].
type Worker = jobtype.Worker

// Workers lists the started clients of all processes, oldest first.
func (c *Client) Workers(ctx context.Context) ([]Worker, error) {
	db, err := c.engine.Store(ctx)
	if err != nil {
		return nil, err
	}
	return db.Workers(ctx, c.engine.Config().Timing.Lease)
}

// Pause stops all workers from starting a saga's steps and undos, within about a
// second. Calls under way finish, enqueuing still works, and deadlines still
// hold. Version 0 means every version stored now.
func (c *Client) Pause(ctx context.Context, name string, version int, reason string) error {
	return c.setPaused(ctx, name, version, reason, true)
}

// Resume undoes [Client.Pause].
func (c *Client) Resume(ctx context.Context, name string, version int, reason string) error {
	return c.setPaused(ctx, name, version, reason, false)
}

func (c *Client) setPaused(ctx context.Context, name string, version int, reason string, paused bool) error {
	db, act, err := c.acting(ctx, reason)
	if err != nil {
		return err
	}
	if _, err := c.Plan(ctx, name, version); err != nil {
		return err
	}
	return db.SetPaused(ctx, act, name, version, paused)
}

package breaker

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"github.com/oxbow/oxbow/internal/admission"
	"github.com/oxbow/oxbow/jobs/internal/engine"
)

const (
	// turnEvery is how often a worker that needs turns takes one, and turnGap the least time between two.
	turnEvery = 100 * time.Millisecond
	turnGap   = 20 * time.Millisecond
	// watchEvery is how often a worker reads what others have decided.
	watchEvery = 200 * time.Millisecond
)

// Gate is the engine's gate for every service that this process calls.
type Gate struct {
	settings map[string]Settings
	services atomic.Pointer[map[string]*service]
}

// New returns a gate. It admits nothing until its extension runs.
func New(settings map[string]Settings) *Gate { return &Gate{settings: settings} }

// Admit implements [engine.Gate].
func (g *Gate) Admit(ctx context.Context, ask engine.Ask) engine.Pass {
	return (*g.services.Load())[ask.Service].admit(ctx, ask)
}

// Extension keeps the gate in touch with the cluster.
func (g *Gate) Extension() engine.Extension { return engine.Extension{Setup: g.setup, Run: g.run} }

func (g *Gate) setup(host *engine.Host, _ *river.Config) {
	workers := host.Engine.Config().Workers
	services := map[string]*service{}
	for queue, plan := range host.Served() {
		for step := range plan.Steps() {
			if step.Service == "" {
				continue
			}
			s := services[step.Service]
			if s == nil {
				s = newService(step.Service, g.settings[step.Service], workers)
				services[step.Service] = s
			}
			if s.timeout = max(s.timeout, step.Timeout); !slices.Contains(s.queues, queue) {
				s.queues, s.ceiling = append(s.queues, queue), s.ceiling+workers-workers/10
				s.order.Queues = append(s.order.Queues, admission.Queue{Name: queue, Deadline: plan.Deadline})
			}
		}
	}
	for name := range g.settings {
		if services[name] == nil {
			host.Logger.Warn("Config.Services names a service that no step here calls, so this process ignores its settings; check the spelling", "service", name)
		}
	}
	g.services.Store(&services)
}

func (g *Gate) run(ctx context.Context, host *engine.Host) {
	services := *g.services.Load()
	var turns sync.WaitGroup
	defer turns.Wait()
	for _, s := range services {
		turns.Go(func() { takeTurns(ctx, host, s) })
	}
	every := watchEvery
	if len(services) == 0 {
		every = 2 * time.Second // only to free jobs that older code left held
	}
	host.Every(ctx, every, "watching services", func(ctx context.Context) error { return watch(ctx, host, services) })
}

// watch passes on what other workers and operators have decided, and lets go
// held jobs that their service has no more say in.
func watch(ctx context.Context, host *engine.Host, services map[string]*service) error {
	asked := time.Now()
	states, lines, err := host.Store.WatchServices(ctx, slices.Collect(maps.Keys(services)))
	if err != nil {
		return err
	}
	holding := map[string]bool{}
	for _, line := range lines {
		switch s := services[line.Service]; {
		case s != nil && slices.Contains(s.queues, line.Queue):
			if holding[s.name] = true; line.Expired {
				err = errors.Join(err, host.Store.ReleaseLine(ctx, line, true))
			}
		case host.Served()[line.Queue] != nil:
			// The saga's steps no longer name the service.
			err = errors.Join(err, host.Store.ReleaseLine(ctx, line, false))
		}
	}
	for name, state := range states {
		shared, decodeErr := Decode(state)
		if err = errors.Join(err, decodeErr); decodeErr == nil {
			services[name].observe(shared, holding[name], asked)
		}
	}
	return err
}

// takeTurns goes on past ctx until the calls in flight have ended, and then
// hands the worker's slots back.
func takeTurns(ctx context.Context, host *engine.Host, s *service) {
	alive := host.Alive()
	defer context.AfterFunc(ctx, func() { s.close(); s.ring() })()
	defer s.close()
	var warned time.Time
	for alive.Err() == nil {
		if ctx.Err() != nil {
			s.close()
		}
		last := ctx.Err() != nil && s.idle()
		if last || s.needsTurn(time.Now()) {
			was, is, err := s.turn(alive, host)
			switch {
			case err != nil && alive.Err() == nil && time.Since(warned) > 10*time.Second:
				warned = time.Now()
				host.Logger.Warn("sharing a service's state failed and will be tried again", "service", s.name, "error", err)
			case was != Open && is == Open:
				host.Logger.Warn("a service keeps failing; its breaker is open and its calls are held", "service", s.name)
			case was == Open && is != Open:
				host.Logger.Info("a service answers again; letting its held calls through", "service", s.name)
			}
		}
		if last {
			return
		}
		time.Sleep(turnGap)
		select {
		case <-s.wake:
		case <-time.After(turnEvery/2 + rand.N(turnEvery/2)): // uneven, so that no worker always comes first
		}
	}
}

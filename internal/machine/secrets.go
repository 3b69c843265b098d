package machine

import (
	"sync"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plan"
)

// secretIndex is made when a saga first has text to scrub. It reads each output
// once, however many of a fan-out's items fail.
type secretIndex struct {
	mu       sync.Mutex
	scrubber *payload.Scrubber
	plan     *plan.Plan // whose marks it went by
	unread   []string
}

func (x *secretIndex) note(step string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.scrubber != nil {
		x.unread = append(x.unread, step)
	}
}

// Scrubber knows the secrets in the saga's input, baggage and committed outputs.
// Those who may read [State.Outputs] may call it together, and keep the result.
func (s *State) Scrubber() *payload.Scrubber { return s.ScrubberBy(s.Plan) }

// ScrubberBy is Scrubber with the marks of p, a later copy of the saga's plan.
func (s *State) ScrubberBy(p *plan.Plan) *payload.Scrubber {
	x := &s.secrets
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.plan != p {
		x.scrubber, x.plan, x.unread = p.Scrubber(s.Input, s.Baggage, s.results.Values), p, nil
		x.scrubber.Add(s.Secrets...)
	}
	for _, step := range x.unread {
		p.Teach(x.scrubber, step, s.results.Values[step])
	}
	x.unread = nil
	return x.scrubber
}

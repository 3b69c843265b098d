package plan

import (
	"bytes"
	"slices"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// Shapes holds, for each value of one version, every shape that a build has
// given it, the latest last. A step's output is under its name, and the input
// under "". Its JSON is a stored format.
type Shapes map[string][]*payload.Shape

// values calls visit with each of p's shapes, which it may replace.
func values(p *saga.Plan, visit func(name string, shape **saga.Shape)) {
	visit("", &p.Input)
	for step := range p.Steps() {
		visit(step.Name, &step.Output)
	}
}

// With returns the shapes once p's build has been the latest.
func (had Shapes) With(p *saga.Plan) Shapes {
	next := Shapes{}
	values(p, func(name string, shape **saga.Shape) {
		now := plumbing.Unseal(*shape)
		latest := payload.Union(now, now)
		for _, was := range had[name] {
			if sameFields(was, now) {
				latest = payload.Union(was, now)
			} else {
				next[name] = append(next[name], was)
			}
		}
		next[name] = append(next[name], latest)
	})
	return next
}

func sameFields(a, b *payload.Shape) bool {
	return len(payload.Breaks("", a, b))+len(payload.Breaks("", b, a)) == 0
}

// Widen returns a copy of p whose shapes also have each field and secret mark
// that stored has or that the version has had.
func (had Shapes) Widen(p, stored *saga.Plan) *saga.Plan {
	whole := map[string]*payload.Shape{}
	values(stored, func(name string, shape **saga.Shape) { whole[name] = plumbing.Unseal(*shape) })
	widened := Clone(p)
	keepIDs(widened.Nodes, stored.Nodes)
	values(widened, func(name string, shape **saga.Shape) {
		was := whole[name]
		for _, earlier := range had[name] {
			was = payload.Union(was, earlier)
		}
		*shape = plumbing.Seal[saga.Shape](payload.Union(was, plumbing.Unseal(*shape)))
	})
	return widened
}

func keepIDs(nodes, stored []saga.PlanNode) {
	for i := range min(len(nodes), len(stored)) {
		nodes[i].ID = stored[i].ID
		keepIDs(nodes[i].Nodes, stored[i].Nodes)
		keepIDs(nodes[i].Else, stored[i].Else)
	}
}

// breaks lists how now may not follow the shapes of the value called name, whose
// union is whole. Going back to a shape is a rollback, and breaks nothing.
func (had Shapes) breaks(name, what string, whole, now *payload.Shape) []string {
	shapes, latest := had[name], whole
	if slices.ContainsFunc(shapes, func(was *payload.Shape) bool { return sameFields(was, now) }) {
		return nil
	}
	if len(shapes) > 0 {
		latest = shapes[len(shapes)-1]
	}
	if breaks := payload.Breaks(what, latest, now); len(breaks) > 0 {
		return breaks
	}
	// Sagas may still hold a field that a rollback took away.
	return payload.Breaks(what, whole, payload.Union(whole, now))
}

// CheckInput reports how a request's input fails to fit p. One that is as its definition made it needs no check.
func CheckInput(p *saga.Plan, req saga.Request) error {
	if t := plumbing.Get(req); t != nil && t.Name == req.Name && t.Version == req.Version && bytes.Equal(t.Input, req.Input) {
		return t.Err
	}
	return p.Input.Check(req.Input)
}

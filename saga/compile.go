package saga

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"time"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
)

const (
	defaultTimeout     = 30 * time.Second
	defaultKeyTTL      = 23 * time.Hour
	defaultAttempts    = 20
	defaultInitial     = 500 * time.Millisecond
	defaultMax         = 5 * time.Minute
	defaultRideOut     = 12 * time.Hour
	defaultConcurrency = 16

	// longest keeps every sum of times far from overflow.
	longest = 100 * 365 * 24 * time.Hour
)

var validName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,100}$`)

const nameRule = "use 1 to 100 letters, digits, _ and -"

// compiler turns a definition into its plan and handlers, and gathers every
// mistake on the way.
type compiler struct {
	plan     Plan
	handlers map[string]handler
	levels   []level // around the node being compiled
	mistakes []error
}

type handler struct {
	levels []level
	run    func(context.Context, *scope) Answer
}

// Plan returns a copy of the definition as data, or every mistake in it.
func (d *Definition[In]) Plan() (*Plan, error) {
	if d == nil || d.compiled == nil {
		return nil, errors.New("a saga is nil or empty; make it with saga.Define")
	}
	c := d.compile() // afresh, so that the caller owns the plan
	if len(c.mistakes) > 0 {
		return nil, errors.Join(c.mistakes...)
	}
	return &c.plan, nil
}

func (d *Definition[In]) compile() *compiler {
	c := &compiler{
		plan:     Plan{Name: d.name, Version: d.version, Deadline: d.deadline, LockTTL: d.lockTTL},
		handlers: map[string]handler{},
	}
	c.require(validName.MatchString(d.name), "", "has a bad name; "+nameRule)
	c.require(d.version >= 1 && d.version <= 1_000_000_000, "", "has a bad version; count from 1 to 1,000,000,000")
	c.duration("", "Deadline", d.deadline)
	c.plan.Input = c.shape("", "input", reflect.TypeFor[In]())
	c.plan.Nodes = compileAll(c, "", d.nodes)
	c.checkOrder()

	if d.finally != nil {
		compileFinally(c, d.finally)
	}
	if d.lockKeys != nil {
		c.require(*d.lockKeys != nil && d.lockTTL > 0, "", "has Locks without a time to live or a keys function; pass both")
		c.duration("", "lock time to live", d.lockTTL)
		c.handlers[LocksStep] = handler{run: func(_ context.Context, s *scope) Answer {
			return encoded((*d.lockKeys)(callOf[In](s).Input))
		}}
	}
	return c
}

func compileFinally[In any](c *compiler, step *Step[In, struct{}]) {
	node := step.plan
	if node.Name != FinallyStep || node.Kind != KindRetriable {
		c.require(false, node.Name, "is given to EndWith; make that step with saga.Finally")
		return
	}
	if step.do == nil {
		c.require(false, "", "has a nil Finally; pass a function")
		return
	}
	c.require(!node.When && node.Delay == 0 && !node.NotBefore, node.Name, "runs at once on every ending; remove When, Delay and NotBefore")
	step.checkOptions(c)
	c.plan.Finally = new(withDefaults(node))
	c.handlers[FinallyStep] = handler{run: func(ctx context.Context, s *scope) Answer {
		if s.Op == plumbing.OpDecode {
			return Answer{Outcome: OutcomeDone} // it has no output
		}
		answer := step.run(ctx, s)
		answer.Output = nil
		return answer
	}}
}

func compileAll[In any](c *compiler, owner string, nodes []Node[In]) []PlanNode {
	c.require(len(nodes) > 0, owner, "has no steps; give it at least one")
	var compiled []PlanNode
	for _, node := range nodes {
		if value := reflect.ValueOf(node); !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil() {
			c.require(false, owner, "holds a nil step; build each step before passing it")
			continue
		}
		compiled = append(compiled, node.compile(c, nil))
	}
	return compiled
}

func (s *Step[In, Out]) compile(c *compiler, _ *In) PlanNode {
	node := s.plan
	s.checkOptions(c)
	node.Output = c.shape(node.Name, "output", reflect.TypeFor[Out]())
	node.Child, node.UndoChild = s.children()
	c.register(node.Name, s.run)
	for _, r := range s.reminders {
		for _, step := range compileAll(c, node.Name, []Node[In]{r.step}) {
			c.require(step.Kind == KindNoUndo && step.Delay == 0 && !step.NotBefore, node.Name, "has a reminder that is not one NoUndo step with no delay of its own; make it so")
			c.require(step.Child == "", node.Name, "has a reminder that is a child, which nothing would wait for or cancel; make the reminder a plain call")
			c.require(r.after > 0 && r.after < node.Within, node.Name, fmt.Sprintf("has a reminder after %v, which is not within its wait; use a positive time below %v", r.after, node.Within))
			step.After = r.after
			node.Nodes = append(node.Nodes, step)
		}
	}
	return withDefaults(node)
}

func (s *Step[In, Out]) checkOptions(c *compiler) {
	node := s.plan
	need := func(ok bool, problem string) { c.require(ok, node.Name, problem) }
	if node.Kind == KindAwait {
		need(node.Within > 0, "waits no time; give Await a positive duration")
		need(node.Deadline == 0 && node.KeyTTL == 0 && node.Retry == Policy{} && !node.Probe && node.Service == "",
			"is an Await, which calls nothing; remove Deadline, KeyTTL, Retry, Probe and Service")
	} else {
		need(s.do != nil, "has no handler; pass one")
		need(!node.Default && len(s.reminders) == 0, "waits for no signal; remove Default and Remind, or make it an Await")
	}
	if node.Default {
		_, err := payload.Encode(*s.fallback)
		need(err == nil, fmt.Sprintf("has a Default that cannot be written as JSON: %v", err))
	}
	need(!node.ReadOnly || (node.Kind == KindNoUndo || node.Kind == KindRetriable) && !node.Probe,
		"is ReadOnly, so it has nothing to undo, commit to or probe for; make it NoUndo or Retriable, with no Probe")
	need(node.NotBefore == (s.notBefore != nil), "has a nil NotBefore; pass a function")
	if node.Kind == KindCompensatable {
		need(s.undo != nil, "has no undo; pass one, or make it NoUndo")
	} else {
		need(!node.UndoByKey && node.UndoRetry == Policy{}, "is never undone; remove UndoByKey and UndoRetry, or make it Compensatable")
	}
	need(node.Probe == (s.probe != nil) && node.UndoByKey == (s.undoByKey != nil) && node.When == (s.when != nil),
		"has a nil Probe, UndoByKey or When; pass a function")
	need(node.Service == "" || validName.MatchString(node.Service), "has a bad service name; "+nameRule)
	need(node.KeyTTL >= 0, "has a negative KeyTTL; use a positive one")
	c.duration(node.Name, "Timeout", node.Timeout)
	c.duration(node.Name, "Deadline", node.Deadline)
	c.duration(node.Name, "Delay", node.Delay)
	c.duration(node.Name, "wait", max(node.Within, 0))
	for _, p := range []Policy{node.Retry, node.UndoRetry} {
		need(p.MaxAttempts >= 0, "has a negative MaxAttempts; use 1 or more, or 0 for the default")
		need(p.Max <= 0 || p.Initial <= p.Max, "has a policy whose Initial is above its Max; lower Initial or raise Max")
		need(p.RideOut <= 0 || p.MaxAttempts != 1, "has a policy with RideOut and one attempt, which is never repeated; remove one of them")
		c.duration(node.Name, "RideOut", p.RideOut)
		c.duration(node.Name, "Initial", p.Initial)
		c.duration(node.Name, "Max", p.Max)
	}
}

func withDefaults(node PlanNode) PlanNode {
	node.Timeout = cmp.Or(node.Timeout, defaultTimeout)
	node.KeyTTL = cmp.Or(node.KeyTTL, defaultKeyTTL)
	node.Retry = node.Retry.withDefaults()
	if node.Kind == KindCompensatable {
		// A service that cannot tell a repeated action cannot tell a repeated undo.
		if node.Retry.MaxAttempts == 1 && node.UndoRetry.RideOut == 0 {
			node.UndoRetry.MaxAttempts = cmp.Or(node.UndoRetry.MaxAttempts, 1)
		}
		node.UndoRetry = node.UndoRetry.withDefaults()
	}
	return node
}

func (p Policy) withDefaults() Policy {
	if p == (Policy{}) {
		p.RideOut = defaultRideOut
	}
	p.MaxAttempts = cmp.Or(p.MaxAttempts, defaultAttempts)
	p.Max = cmp.Or(p.Max, max(defaultMax, p.Initial))
	p.Initial = cmp.Or(p.Initial, min(defaultInitial, p.Max))
	return p
}

func (c *compiler) register(name string, run func(context.Context, *scope) Answer) {
	_, taken := c.handlers[name]
	c.require(validName.MatchString(name), cmp.Or(name, " "), "has a bad name; "+nameRule)
	c.require(name != FinallyStep, name, "has the name kept for Finally; rename it")
	c.require(!taken, name, "appears twice; give each step a name of its own")
	c.handlers[name] = handler{levels: slices.Clone(c.levels), run: run}
}

// enter puts what is compiled next inside l, until leave is called.
func (c *compiler) enter(l level) (leave func()) {
	c.levels = append(c.levels, l)
	return func() { c.levels = c.levels[:len(c.levels)-1] }
}

func (c *compiler) shape(step, what string, t reflect.Type) *Shape {
	shape, err := payload.ShapeOf(t)
	c.require(err == nil, step, fmt.Sprintf("has an %s that JSON cannot carry: %v", what, err))
	return plumbing.Seal[Shape](shape)
}

func (c *compiler) duration(step, option string, d time.Duration) {
	c.require(d >= 0 && d <= longest, step, fmt.Sprintf("has a %s of %v; use a positive duration of at most 100 years", option, d))
}

func (c *compiler) require(ok bool, step, problem string) {
	if ok {
		return
	}
	if step != "" {
		problem = fmt.Sprintf("step %q %s", step, problem)
	} else {
		problem = "it " + problem
	}
	c.mistakes = append(c.mistakes, fmt.Errorf("saga %q v%d: %s", c.plan.Name, c.plan.Version, problem))
}

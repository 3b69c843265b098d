package sagatest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// matrix is one call of [Run].
type matrix struct {
	root   *testing.T
	cfg    Config
	setup  func(t *testing.T, ref string) subject
	spares *spares
	rig    *rig
	played int
	// survey is nil until every scout is back.
	survey *survey
	// unsound means that the saga fails with no fault at all.
	unsound bool
}

func (m *matrix) run() {
	m.root.Helper()
	m.rig = newRig(m.root)
	var first *trial
	m.always("no_fault", func(t *testing.T) { first = m.play(t, scenario{}) })
	if m.unsound || first == nil {
		return
	}
	m.survey = explore(first.sighting(), first.hasChildren, m.cfg.Skip, func(s scout) (seen sighting) {
		m.always("scout/"+s.name, func(t *testing.T) {
			// It is not judged: the subtest for its last fault takes the same route.
			tr := m.prepare(t, scenario{faults: s.route})
			tr.play(t.Context(), m.cfg.Patience)
			seen = tr.sighting()
		})
		return seen
	})

	targets := m.steps("", m.survey.plans[""])
	if m.cfg.Mixes > 0 {
		m.root.Run("mix", func(t *testing.T) {
			for n := range m.cfg.Mixes {
				sc := mix(targets, m.survey.detours, rand.New(rand.NewPCG(m.cfg.Seed, uint64(n))))
				t.Run(strconv.Itoa(n), func(t *testing.T) { m.play(t, sc) })
			}
		})
	}
}

// always runs a subtest that others are planned from, even if -run leaves it out.
func (m *matrix) always(name string, body func(*testing.T)) {
	ran := false
	m.root.Run(name, func(t *testing.T) {
		ran = true
		body(t)
	})
	if !ran {
		body(m.root)
	}
}

// steps runs the single faults of each step in a family of sagas, and of their children.
func (m *matrix) steps(family lineage, p *plan.Plan) (targets []target) {
	for node := range p.Steps() {
		own := m.survey.targets(family, node)
		decides := node.Form == plan.Choice || node.Form == plan.Loop
		if node.Form != plan.Part && !slices.ContainsFunc(own, func(t target) bool { return decides || t.at.op != saga.OpWhen }) {
			m.root.Run(string(family)+node.Name, func(t *testing.T) {
				t.Skip("this input does not reach the step; call Run again with one that does")
			})
		}
		for _, target := range own {
			targets = append(targets, m.singles(target))
		}
		for _, call := range []point{{family, node.Name, saga.OpDo}, {family, node.Name, saga.OpUndo}} {
			if child := m.survey.child(call); child != nil {
				targets = append(targets, m.steps(call.child(), child)...)
			}
		}
	}
	return targets
}

// singles runs each of the target's faults, and returns it without those skipped.
func (m *matrix) singles(at target) target {
	all := at.faults
	at.faults = slices.DeleteFunc(slices.Clone(all), func(f Fault) bool { return m.cfg.Skip(at.name, f) })
	m.root.Run(at.name, func(t *testing.T) {
		for _, fault := range all {
			t.Run(string(fault), func(t *testing.T) {
				if !slices.Contains(at.faults, fault) {
					t.Skip("left out by Config.Skip")
				}
				m.play(t, scenario{faults: at.under(fault)})
			})
		}
	})
	return at
}

// prepare builds the saga's world anew, for one trial.
func (m *matrix) prepare(t *testing.T, sc scenario) *trial {
	m.played++
	m.spares.lendTo(t)
	sub := m.setup(t, fmt.Sprintf("sagatest-%d", m.played))
	if err := m.rig.serve(t.Context(), sub, m.cfg.MaxAttempts); err != nil {
		t.Fatalf("sagatest: %v", err)
	}
	return newTrial(m.rig, sub, sc, m.survey)
}

// play runs one saga under sc, to its ending, and judges it.
func (m *matrix) play(t *testing.T, sc scenario) *trial {
	tr := m.prepare(t, sc)
	failedBefore, returned := t.Failed(), false
	defer func() {
		// A Check that panics has not yet marked the test failed.
		if t.Failed() && !failedBefore || !returned && !t.Skipped() {
			m.unsound = m.unsound || len(sc.faults) == 0 && !sc.mixed
			_, _ = fmt.Fprint(t.Output(), tr.report(), replay(t.Name(), m.cfg.Seed))
		}
	}()

	run := tr.play(t.Context(), m.cfg.Patience)
	if problems := tr.verdict(run); len(problems) > 0 {
		t.Error("sagatest: " + strings.Join(problems, "\nsagatest: "))
	}
	if run != nil && run.Status.Finished() {
		tr.check(run)
	} else if tr.deadEnd && tr.checkStuck != nil {
		tr.checkStuck(run)
	}
	returned = true
	return tr
}

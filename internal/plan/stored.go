package plan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/oxbow/oxbow/saga"
)

// ErrUnreadable means that this build must leave a definition's sagas alone.
var ErrUnreadable = errors.New("this build cannot read the stored plan")

// Decode reads a stored plan. One that a later release wrote may mean what this
// one cannot know: it comes back for its shapes' sake, with [ErrUnreadable].
func Decode(text []byte) (*saga.Plan, error) {
	var p saga.Plan
	if err := json.Unmarshal(text, &p); err != nil {
		return nil, damaged(err.Error())
	}
	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(saga.Plan)); err != nil {
		return &p, tooNew(err.Error())
	}
	nodes := p.Nodes
	if p.Finally != nil {
		nodes = append(slices.Clip(nodes), *p.Finally)
	}
	if err := checkNodes(nodes); err != nil {
		return &p, err
	}
	if len(p.Nodes) == 0 {
		return nil, damaged("it has no steps")
	}
	return &p, nil
}

func checkNodes(nodes []saga.PlanNode) error {
	for _, n := range nodes {
		switch n.Kind {
		case saga.KindCompensatable, saga.KindNoUndo, saga.KindPivot, saga.KindRetriable, saga.KindAwait:
			if n.Name == "" {
				return damaged("a step has no name")
			}
		case saga.KindSequence, saga.KindParallel, saga.KindForEach:
			if len(n.Nodes) == 0 {
				return damaged("a group has no steps")
			}
		default:
			return tooNew(fmt.Sprintf("it has a node of the kind %.40q", n.Kind))
		}
		if err := checkNodes(n.Nodes); err != nil {
			return err
		}
	}
	return nil
}

func damaged(how string) error {
	return fmt.Errorf("%w, which is damaged (%s); restore its row in definitions", ErrUnreadable, how)
}

func tooNew(how string) error {
	return fmt.Errorf("%w, which a later release wrote (%s); upgrade Oxbow in this program", ErrUnreadable, how)
}

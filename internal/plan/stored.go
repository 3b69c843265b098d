package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// ErrUnreadable means that this build must leave a definition's sagas alone.
var ErrUnreadable = errors.New("this build cannot read the stored plan")

// format rises when a stored plan would mean something else to an earlier release
// that could still parse it. Format 1 had no number, and no IDs for its groups.
const format = 2

type stored struct {
	Format int `json:"format"`
	// Version is quoted in a plan that release 0.1.0 would misread. That release looks
	// at no format, and only a plan that it cannot parse keeps it off the sagas.
	Version json.RawMessage `json:"version"`
	saga.Plan
}

// beyondFormat1 reports whether a node means something that release 0.1.0 does not know.
func beyondFormat1(n *Node) bool {
	return n.wraps() && n.Form != FanOut || n.Reminds() || n.Default || n.NotBefore || n.Child != "" || n.UndoChild != ""
}

// Encode writes a plan to be stored, with an ID for each group. Records name
// groups by those, so a version keeps them however later releases would number.
func Encode(p *saga.Plan) ([]byte, error) {
	numbered, version := Clone(p), strconv.Itoa(p.Version)
	for _, n := range New(numbered).byName {
		if n.Name == "" {
			n.PlanNode.ID = n.ID
		}
		if beyondFormat1(n) {
			version = strconv.Quote(strconv.Itoa(p.Version))
		}
	}
	return json.Marshal(stored{format, json.RawMessage(version), *numbered})
}

// Decode reads a stored plan. One that a later release wrote may mean what this
// one cannot know: it comes back for its shapes' sake, with [ErrUnreadable].
func Decode(text []byte) (*saga.Plan, error) {
	var read stored
	if err := json.Unmarshal(text, &read); err != nil {
		return nil, damaged(err.Error())
	}
	p := read.Plan
	if err := json.Unmarshal(bytes.Trim(read.Version, `"`), &p.Version); err != nil {
		return nil, damaged("it has no version")
	}
	if read.Format > format {
		return &p, tooNew(fmt.Sprintf("it has format %d", read.Format))
	}
	strict := json.NewDecoder(bytes.NewReader(text))
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(stored)); err != nil {
		return &p, tooNew(err.Error())
	}
	var foreign error
	values(&p, func(_ string, shape **saga.Shape) {
		if *shape != nil {
			foreign = cmp.Or(foreign, plumbing.Of(*shape).Foreign)
		}
	})
	if foreign != nil {
		return &p, tooNew(foreign.Error())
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
		switch kind, known := kinds[n.Kind]; {
		case !known:
			return tooNew(fmt.Sprintf("it has a node of the kind %.40q", n.Kind))
		case kind.Form == Call || kind.Form == Wait:
			if n.Name == "" {
				return damaged("a step has no name")
			}
		case len(n.Nodes) == 0:
			return damaged("a group has no steps")
		}
		if err := cmp.Or(checkNodes(n.Nodes), checkNodes(n.Else)); err != nil {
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

package saga

import (
	"encoding/json"
	"fmt"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
)

// Signal is a value for one wait of one saga, for jobs.Client.Send. Get one from
// [Step.Signal] or, without the saga's code, fill in the fields.
type Signal struct {
	// Name and Ref are those that the saga was enqueued with.
	Name, Ref string
	// Wait is the Await's name, with an index per fan-out and round around it: "approve.3".
	Wait  string
	Value json.RawMessage

	unencodable
}

type unencodable = plumbing.Hidden[error]

// Signal makes the signal that gives value to this [Await] in the saga of def with
// the given ref. Inside fan-outs and rounds it takes an index for each, outermost first.
func (s *Step[In, Out]) Signal(def Named, ref string, value Out, index ...int) Signal {
	signal := Signal{Name: def.Name(), Ref: ref, Wait: string(address.At(s.plan.Name, address.PathOf(index)))}
	var err error
	if signal.Value, err = payload.Encode(value); err != nil {
		*plumbing.Of(&signal) = fmt.Errorf("the signal cannot be written as JSON: %w", err)
	}
	return signal
}

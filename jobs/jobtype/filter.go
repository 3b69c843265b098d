package jobtype

import (
	"fmt"
	"strings"
	"time"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// Filter picks the sagas that match every field that is set.
type Filter struct {
	// Search is a saga's ID, a step's key or a whole ref, in which every space counts.
	Search  string
	Name    string
	Version int
	Status  saga.Status
	// Step is the name of the step that a saga is at or, once it has ended, of the one in its cause.
	Step string
	// Code is the code of its cause.
	Code string
	// From and To bound when it was created. To is not included.
	From, To time.Time
	// Retrying picks sagas with a step whose last attempt went wrong and that will be tried again.
	Retrying bool
	Overdue  bool
}

// String describes the filter in words.
func (f Filter) String() string {
	var parts []string
	add := func(set bool, part string) {
		if set {
			parts = append(parts, part)
		}
	}
	add(f.Status != "", string(f.Status))
	add(f.Retrying, "retrying")
	add(f.Overdue, "overdue")
	add(f.Name != "", f.Name)
	add(f.Version != 0, fmt.Sprint("v", f.Version))
	add(true, "sagas")
	add(f.Search != "", fmt.Sprintf("matching %q", f.Search))
	add(f.Step != "", "at "+plan.StepTitle(f.Step))
	add(f.Code != "", "with cause "+f.Code)
	add(!f.From.IsZero(), "from "+f.From.UTC().Format(time.RFC3339))
	add(!f.To.IsZero(), "before "+f.To.UTC().Format(time.RFC3339))
	return strings.Join(parts, " ")
}

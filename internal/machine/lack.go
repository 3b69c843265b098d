package machine

import (
	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/saga"
)

// Lack is why some builds of a version must leave a step to another.
type Lack struct {
	Why string `json:"why"`
	// Builds are those that have found so.
	Builds []string `json:"builds"`
	// Handler means that a function is missing, and not a field.
	Handler bool `json:"handler,omitempty"`
	// ReleasedBy names the service that had let the job go, as a trial or not.
	ReleasedBy string `json:"released_by,omitempty"`
	Trial      bool   `json:"trial,omitempty"`
}

// Lacking says that a worker cannot read the saga whole, and has called nothing.
// The step keeps its course, attempts and doubt, and waits for another build.
type Lacking struct {
	// Job is the claim that is given back. Without one, Woken names the step that
	// was told that its wait may be over.
	Job   int64
	Woken address.Step
	Lack
}

// EntryLacking reports a [Lacking].
const EntryLacking EntryKind = "waiting_for_code"

// heldForCode stands where a held job names its service, which no service can be called.
const heldForCode = "$code"

func (e Lacking) apply(m *move) error {
	var r *Record
	if e.Job != 0 {
		r = m.byJob(e.Job)
	} else if m.Woken(e.Woken, m.Now) != nil {
		r = m.records[e.Woken]
	}
	if r == nil {
		return nil
	}
	m.release(r)
	m.arm(r, r.Stage, m.Now)
	m.option(r, Job{Hold: heldForCode, Lack: &e.Lack})
	m.log(Entry{Kind: EntryLacking, Step: r.ID, Op: r.op(), Message: e.Why})
	return nil
}

// LacksHandler names the function that a due job is for, if the plan does not
// have it: another build of the version set the step's course.
func (s *State) LacksHandler(job int64, now Instant) string {
	r := s.byJob(job)
	switch {
	case r == nil || r.Due > now || s.unwanted(r):
	case r.op() == saga.OpUndoByKey && !s.node(r).UndoByKey:
		return "the UndoByKey of step " + s.node(r).Name
	case r.Stage == Probing && !s.node(r).Probe:
		return "the Probe of step " + s.node(r).Name
	}
	return ""
}

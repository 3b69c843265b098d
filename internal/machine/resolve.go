package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/plan"
	"github.com/oxbow/oxbow/saga"
)

// Choice is an action that an operator may take now.
type Choice struct {
	Action Action `json:"action"`
	Step   string `json:"step,omitempty"`
	// Undo means that the action is about the step's compensation.
	Undo bool `json:"undo,omitempty"`
	// Effect says in plain words what will happen.
	Effect string `json:"effect"`
	// NeedsOutput means that the step's result must be supplied.
	NeedsOutput bool `json:"needs_output,omitempty"`
	// NeedsForce means that the service may have forgotten the key.
	NeedsForce bool `json:"needs_force,omitempty"`
}

// Choices lists every legal action, stuck steps first.
func (s *State) Choices(now Instant) []Choice {
	if s.ended() {
		return nil
	}
	var choices []Choice
	for _, stuck := range []bool{true, false} {
		for _, r := range s.acting() {
			if (r.Stuck != nil) == stuck && (!s.parked() || r.ID == plan.ParkedStep) {
				choices = append(choices, s.choicesFor(r, now)...)
			}
		}
	}
	return append(choices, Choice{Action: Abandon, Effect: "Ends the saga as it stands. Nothing more is sent or undone, and what is still owed is recorded for you to settle by hand."})
}

func (s *State) choicesFor(r *Record, now Instant) []Choice {
	if r.held() {
		return heldChoices()
	}
	n, undo, call := s.node(r), r.Undo == Undoing, r.calls()
	retry := Choice{Action: Retry, Step: r.ID, Undo: undo, Effect: "Sends the call again under the same key, with a fresh budget of attempts."}
	switch {
	case r.Op == saga.OpAccept && r.Stuck != nil && r.Stuck.Code != saga.CodeExpired:
		retry.Effect = "Judges the same signal again. A second one cannot be sent, so to go on with another value, mark the step done."
	case r.Op == saga.OpAccept:
		retry.Effect = "Waits for the signal again, for the full time."
	case !call:
		retry.Effect = "Tries again from where the saga stopped. Fix the cause first."
	case r.Doubt && n.Probe && !undo:
		retry.Effect = "Asks the service about the key, and sends the call again only if it finds nothing."
	case s.keyExpired(r, now):
		retry.NeedsForce = true
		retry.Effect = fmt.Sprintf("The call was first sent over %v ago, so the service may have forgotten its key and could act a second time, or miss what there is to undo. Check with the service before you force it.", n.KeyTTL)
	case r.Stuck != nil && r.Stuck.Code == saga.CodeKeyExpired: // by the handler's own, shorter limit
		retry.NeedsForce = true
		retry.Effect = "The service may have forgotten the call's key and could act a second time. Check with the service before you force it."
	case r.Doubt && s.onceOnly(r):
		retry.Effect = "Sends the call again. The step allows one attempt, so the service may act a second time. Check with it first."
	}
	if r.accepted() && !retry.NeedsForce {
		retry.NeedsForce = true
		retry.Effect = "The service accepted the call and may still be working on it, so sending it again could repeat its effect. Check with the service before you force it."
	}
	if r.Stuck == nil {
		if call && r.Error != "" && r.Due > now {
			return []Choice{retry}
		}
		return nil
	}

	choices := []Choice{retry}
	if call || r.Op == saga.OpAccept {
		done := Choice{Action: MarkDone, Step: r.ID, Undo: undo, NeedsOutput: !undo && r.ID != saga.FinallyStep}
		switch {
		case undo:
			done.Effect = "Records that the undo took effect, and goes on rolling back."
		case s.rollingBack() && done.NeedsOutput:
			done.Effect = "Records that the call took effect. The saga is rolling back, so it is then undone."
		case n.Kind == saga.KindPivot:
			done.Effect = "Records that the call took effect, and goes on. After that nothing can be undone."
		default:
			done.Effect = "Records that the call took effect, and goes on."
		}
		choices = append(choices, done)
	}
	notDone := Choice{Action: MarkNotDone, Step: r.ID, Undo: undo}
	switch {
	case r.ID == plan.ParkedStep:
	case s.mayFail(r):
		notDone.Effect = "Records that the step had no effect, and rolls the saga back."
		if s.unsure() && !s.rollingBack() {
			notDone.Effect += " The database was restored, so first check that no later step took effect, in any branch."
		}
	case call:
		notDone.Effect = "Records that the call had no effect, and sends it again."
	}
	if notDone.Effect == "" {
		return choices
	}
	if s.verdictDue(r) > now {
		notDone.Effect += " It first waits for the last attempt, which may still be running."
	}
	return append(choices, notDone)
}

func (e Resolved) apply(m *move) error {
	if err := m.Stale(e.Revision, e.Action, e.Step, m.Now); err != nil {
		return err
	}
	if strings.TrimSpace(e.By.Actor) == "" || strings.TrimSpace(e.Reason) == "" {
		return fmt.Errorf("%w: a resolution needs an actor and a reason", ErrInvalid)
	}
	choice, err := m.Choose(e.Action, e.Step, m.Now)
	if err != nil {
		return err
	}
	r := m.records[choice.Step]
	switch {
	case choice.NeedsForce && !e.Force:
		return fmt.Errorf("%w: %s", ErrForce, choice.Effect)
	case choice.NeedsOutput && len(e.Output) == 0:
		return fmt.Errorf("%w: marking %s done needs its output, as JSON", ErrInvalid, choice.Step)
	case e.Action == Retry && r.Stuck == nil && !m.unclaimed(r):
		return fmt.Errorf("%w: %s is being tried right now; read the saga again", ErrStale, r.ID)
	case e.Action == Retry && m.damage != "":
		return fmt.Errorf("%w: the saga's history is still damaged (%s); restore it or abandon the saga", ErrInvalid, m.damage)
	}
	if choice.NeedsOutput {
		if err := m.node(r).Output.Check(e.Output); err != nil {
			return fmt.Errorf("%w: the output does not fit step %s: %w", ErrInvalid, r.ID, err)
		}
	}

	action := string(e.Action)
	if e.Force && e.Action == Retry {
		action = "force_retry"
	}
	m.audit(e.By, action, choice.Step, e.Reason)
	m.log(Entry{Kind: EntryResolved, Step: choice.Step, Code: action, Message: e.Reason, Actor: e.By.Actor})
	switch {
	case e.Action == Abandon:
		m.abandon(e)
	case r.held() && e.Action == MarkNotDone:
		m.trust()
	case r.held():
		m.endHold()
		m.resume()
	case r.ID == plan.ParkedStep:
		m.unpark()
	case e.Action == MarkDone:
		m.release(r)
		r.Sent = cmp.Or(r.Sent, r.Began, m.Now)
		m.complete(r, e.Output)
	case e.Action == MarkNotDone:
		m.release(r)
		r.Stuck, r.Error, r.Since = nil, e.Reason, m.Now
		m.awaitVerdict(r)
	default:
		m.withdraw(r)
		r.Forced = e.Force
		m.renew(r)
	}
	return nil
}

// Choose finds the legal choice that an action and a step name. The step may be
// left out when only one is stuck.
func (s *State) Choose(action Action, step string, now Instant) (Choice, error) {
	if s.ended() {
		return Choice{}, fmt.Errorf("%w: the saga is %s, so there is nothing to resolve", ErrInvalid, s.head.Ending)
	}
	step = strings.TrimSuffix(step, ":undo")
	var matches []Choice
	var legal []string
	for _, c := range s.Choices(now) {
		legal = append(legal, strings.TrimSpace(string(c.Action)+" "+c.Step))
		if c.Action == action && (step == "" || c.Step == step || action == Abandon) {
			matches = append(matches, c)
		}
	}
	if len(matches) > 1 {
		if stuck := slices.DeleteFunc(slices.Clone(matches), func(c Choice) bool { return s.records[c.Step].Stuck == nil }); len(stuck) > 0 {
			matches = stuck
		}
	}
	if len(matches) == 1 {
		return matches[0], nil
	}
	problem := fmt.Sprintf("%q is not possible now", strings.TrimSpace(string(action)+" "+step))
	if len(matches) > 1 {
		problem = "several steps could be meant, so name one"
	}
	return Choice{}, fmt.Errorf("%w: %s; the choices are: %s", ErrInvalid, problem, strings.Join(legal[:min(len(legal), 20)], ", "))
}

// renew gives r a fresh budget and a job due now.
func (m *move) renew(r *Record) {
	r.Stuck, r.Since = nil, m.Now
	r.Spent, r.Began, r.Probed, r.LastLook, r.Recheck = 0, 0, 0, false, 0
	if r.Forced {
		r.Refusal = nil
	}
	if r.Op == saga.OpAccept {
		r.Expires = m.Now.Add(m.node(r).Within)
		m.draft.reopened = append(m.draft.reopened, r.ID)
	}
	m.rest(r, m.Now)
	m.option(r, Job{Unique: true})
}

// verdictDue is when r's last attempt can no longer be running.
func (s *State) verdictDue(r *Record) Instant {
	if !r.Doubt {
		return 0
	}
	return r.LastSent.Add(s.node(r).Timeout)
}

// awaitVerdict carries out MarkNotDone, once the last attempt has had its time.
func (m *move) awaitVerdict(r *Record) {
	if due := m.verdictDue(r); due > m.Now {
		m.arm(r, opNotDone, due)
		return
	}
	if m.mayFail(r) {
		m.fail(r, saga.CodeMarkedNotDone, r.Error)
		return
	}
	r.Op, r.Doubt, r.Assumed, r.Sent, r.Refusal = saga.OpDo, false, false, 0, nil
	m.renew(r)
}

func (m *move) abandon(e Resolved) {
	cause := saga.Cause{Code: saga.CodeAbandoned, Message: e.Reason}
	if stuck := m.stuckCause(); stuck != nil {
		cause.Step = stuck.Step
	}
	skipFinally := m.head.Ending != "" || e.Unserved || m.parked() || m.damage != ""
	for _, r := range m.acting() {
		m.seize(r)
	}
	owed, undecided := m.owed()
	for _, r := range m.acting() {
		switch {
		case r.Undo == Undoing:
			r.Undo, r.Op, r.Due, r.Stuck = Owed, "", 0, nil
			m.track(r)
		case r.Doubt:
			m.close(r, Unknown)
		default:
			m.close(r, Unsent)
		}
	}
	if earlier := m.head.Abandoned; earlier != nil {
		cause, owed, undecided = earlier.Cause, slices.Clone(earlier.Owed), earlier.Undecided
	}
	m.head.Cancel, m.head.Deadline, m.head.Abandoned = nil, 0, &abandonment{Cause: cause, Owed: owed, Undecided: undecided}
	if !skipFinally {
		m.conclude(saga.Abandoned)
		return
	}
	if m.Plan.Finally != nil {
		m.head.Abandoned.Owed = append(m.head.Abandoned.Owed, saga.FinallyStep)
	}
	m.head.Ending = saga.Abandoned
	m.end()
}

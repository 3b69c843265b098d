package machine

import "time"

// keyExpired reports whether r's next call counts on a key that the service may
// have forgotten. An undo by key would then find nothing, and report success.
func (s *State) keyExpired(r *Record, now Instant) bool {
	return s.keyExpires(r) <= now
}

func (s *State) keyExpires(r *Record) Instant {
	if sent := r.keySent(); sent != never && !s.node(r).ReadOnly {
		return sent.Add(s.node(r).KeyTTL)
	}
	return never
}

// keySent is when the oldest key that r's next call counts on was first sent.
func (r *Record) keySent() Instant {
	sent := never
	if r.inDoubt() {
		sent = r.Sent
	}
	if r.Undo == Undoing && r.ByKey && r.Phase != Failed {
		sent = min(sent, r.ActionSent)
	}
	return sent
}

// keyAge is zero for a call that an operator or the step's probe has let through.
func (s *State) keyAge(r *Record, now Instant) time.Duration {
	if !r.sends() || s.node(r).ReadOnly || r.Permit == Forced || r.Undo != Undoing && s.node(r).Probe {
		return 0
	}
	return now.Sub(min(r.keySent(), now))
}

package machine

import (
	"slices"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
)

// StoredRecord is a Record in history. Its JSON is a stored format that replicas
// of earlier releases read, so it spells the named states as they do: by flags.
type StoredRecord struct {
	ID         address.Step  `json:"id"`
	Phase      Phase         `json:"phase"`
	Undo       UndoPhase     `json:"undo,omitempty"`
	Below      address.Step  `json:"below,omitempty"`
	Job        int64         `json:"job,omitempty"`
	Op         saga.Op       `json:"op,omitempty"`
	Due        Instant       `json:"due,omitempty"`
	Turn       int           `json:"turn,omitempty"`
	Stuck      *saga.Cause   `json:"stuck,omitempty"`
	StuckAt    Instant       `json:"stuck_at,omitempty"`
	Since      Instant       `json:"since,omitempty"`
	Attempts   int           `json:"attempts,omitempty"`
	Spent      int           `json:"spent,omitempty"`
	Began      Instant       `json:"began,omitempty"`
	Error      string        `json:"error,omitempty"`
	Doubt      bool          `json:"doubt,omitempty"`
	Sent       Instant       `json:"sent,omitempty"`
	LastSent   Instant       `json:"last_sent,omitempty"`
	Probed     Instant       `json:"probed,omitempty"`
	LastLook   bool          `json:"last_look,omitempty"`
	Refusal    *saga.Cause   `json:"refusal,omitempty"`
	Forced     bool          `json:"forced,omitempty"`
	Recheck    time.Duration `json:"recheck,omitempty"`
	Restore    int64         `json:"restore,omitempty"`
	Assumed    bool          `json:"assumed,omitempty"`
	Crashes    int           `json:"crashes,omitempty"`
	Announced  bool          `json:"announced,omitempty"`
	ActionSent Instant       `json:"action_sent,omitempty"`
	ByKey      bool          `json:"by_key,omitempty"`
	Heard      []uint32      `json:"heard,omitempty"`
	Expires    Instant       `json:"expires,omitempty"`
	Keys       []string      `json:"keys,omitempty"`
	Token      int64         `json:"token,omitempty"`
	Members    int           `json:"members,omitempty"`
	Started    int           `json:"started,omitempty"`
	Finished   int           `json:"finished,omitempty"`
	Extra      *storedExtra  `json:"extra,omitempty"`
}

// storedExtra holds what few records have. Every field of a StoredRecord costs each
// commit the time to find it empty, and these cost as one.
type storedExtra struct {
	Scope       Scope       `json:"scope,omitzero"`
	Dropped     *saga.Cause `json:"dropped,omitempty"`
	ByPart      bool        `json:"by_part,omitempty"`
	Asked       Instant     `json:"asked,omitempty"`
	Waited      bool        `json:"waited,omitempty"`
	FromTurn    int         `json:"from_turn,omitempty"`
	Child       bool        `json:"child,omitempty"`
	Recalled    bool        `json:"recalled,omitempty"`
	ActionChild bool        `json:"action_child,omitempty"`
	Vouched     int64       `json:"vouched,omitempty"`
	RidingSince Instant     `json:"riding_since,omitempty"`
}

func (r *Record) stored() StoredRecord {
	s := StoredRecord{
		ID: r.ID, Phase: r.Phase, Op: r.op(), Stuck: r.Stuck, StuckAt: r.StuckAt,
		Job: r.Job, Due: r.Due, Turn: r.Turn, Heard: r.Heard, Expires: r.Expires,
		Since: r.Since, Attempts: r.Attempts, Error: r.Error, Crashes: r.Crashes, Announced: r.Announced,
		Spent: r.Spent, Began: r.Began, LastLook: r.LastLook,
		Doubt: r.inDoubt(), Assumed: r.Doubt == Assumed, Recheck: r.Recheck, Refusal: r.Refusal,
		Sent: r.Sent, LastSent: r.LastSent, Restore: r.Restore, Probed: r.ProbedAt, Forced: r.Permit == Forced,
		Undo: r.Undo, Below: r.Below, ActionSent: r.ActionSent, ByKey: r.ByKey,
		Members: r.Members, Started: r.Started, Finished: r.Finished, Keys: r.Keys, Token: r.Token,
	}
	extra := storedExtra{
		Scope: r.Scope, Dropped: r.Dropped, ByPart: r.ByPart, Asked: r.Asked, Waited: r.Waited, FromTurn: r.FromTurn,
		Child: r.HasChild, Recalled: r.Recalled, ActionChild: r.ActionHadChild, Vouched: r.Vouched, RidingSince: r.RidingSince,
	}
	if extra != (storedExtra{}) {
		s.Extra = new(extra)
	}
	return s
}

// record reports false for a state that this build does not know.
func (s *StoredRecord) record() (Record, bool) {
	var extra storedExtra
	if s.Extra != nil {
		extra = *s.Extra
	}
	r := Record{
		ID: s.ID, Phase: s.Phase, Stuck: s.Stuck, StuckAt: s.StuckAt,
		Job: s.Job, Due: s.Due, Turn: s.Turn, Heard: s.Heard, Expires: s.Expires,
		Effort: Effort{
			Since: s.Since, Attempts: s.Attempts, Error: s.Error, Crashes: s.Crashes, Announced: s.Announced,
			Budget: Budget{s.Spent, s.Began, s.LastLook, extra.RidingSince}, Knowledge: s.knowledge(),
			Asked: extra.Asked, Waited: extra.Waited, FromTurn: extra.FromTurn, HasChild: extra.Child, Recalled: extra.Recalled, Vouched: extra.Vouched,
		},
		Compensation: Compensation{s.Undo, s.Below, s.ActionSent, s.ByKey, extra.ByPart, extra.ActionChild},
		Group:        Group{s.Members, s.Started, s.Finished}, Grant: Grant{s.Keys, s.Token}, Scope: extra.Scope, Dropped: extra.Dropped,
	}
	stage := slices.Index(stageOps[:], s.Op)
	if plumbing.IsUndo(s.Op) {
		stage = int(Sending)
	}
	r.Stage = Stage(max(stage, 0))
	return r, stage >= 0
}

func (s *StoredRecord) knowledge() Knowledge {
	k := Knowledge{Sent: s.Sent, LastSent: s.LastSent, Restore: s.Restore}
	switch {
	case !s.Doubt:
	case s.Refusal != nil:
		k.holdRefusal(s.Refusal.Code, s.Refusal.Message)
	case s.Recheck > 0:
		k.accept(s.Recheck)
	case s.Assumed:
		k.enter(Assumed)
	default:
		k.enter(Unanswered)
	}
	if s.Forced {
		k.force()
	} else if s.Probed != 0 {
		k.permitByProbe(s.Probed)
	}
	return k
}

package sagatest

import "strings"

// Fault is something that goes wrong at one call. Its value names the subtest.
type Fault string

// The faults.
const (
	// Refused answers [saga.Fail] without calling the handler.
	Refused Fault = "refused"
	// ErrorBefore returns one error without calling the handler.
	ErrorBefore Fault = "error_before"
	// ReplyLost calls the handler and returns one error in place of its answer.
	ReplyLost Fault = "reply_lost"
	// Down is [ErrorBefore] on every attempt.
	Down Fault = "down"
	// RepliesLost is [ReplyLost] on every attempt and probe.
	RepliesLost Fault = "replies_lost"
	// Duplicate calls the handler twice in a row, or sends a signal twice.
	Duplicate Fault = "duplicate"
	// DuplicateAtOnce calls the handler twice at the same time.
	DuplicateAtOnce Fault = "duplicate_at_once"
	// AfterUndo delivers an action again once it has been undone.
	AfterUndo Fault = "after_undo"
	// OvertakenByUndo holds an action back until its UndoByKey has run.
	OvertakenByUndo Fault = "overtaken_by_undo"
	// AnsweredLater calls the handler, returns [saga.Pending] and then settles
	// the call with the handler's answer.
	AnsweredLater Fault = "answered_later"
	// RefusedLater returns [saga.Pending] without calling the handler, and then
	// settles the call as refused.
	RefusedLater Fault = "refused_later"
	// WokenWorker freezes a call until it has been given up and sent again. It
	// then goes ahead, and its answer is late.
	WokenWorker Fault = "woken_worker"
	// FindsNothing makes a probe miss an effect that is there.
	FindsNothing Fault = "finds_nothing"

	// Cancel cancels the saga under test while the call is in flight.
	Cancel Fault = "cancel"
	// LockLost breaks the saga's locks while the call is in flight.
	LockLost Fault = "lock_lost"
	// Crash kills the coordinator after it has saved its claim on the call and
	// before it makes it. Another takes over.
	Crash Fault = "crash"

	// SignalEarly sends a signal before the saga's first call.
	SignalEarly Fault = "signal_early"
	// NoSignal lets an Await expire, or take its default.
	NoSignal Fault = "no_signal"
	// SignalRejected sends a signal that the Await does not accept.
	SignalRejected Fault = "signal_rejected"
)

// CodeInjected is the [saga.Cause] code of [Refused] and [RefusedLater].
const CodeInjected = "injected"

// strikesSaga reports whether f acts on the saga as a whole. Any other acts on
// the call, which can have only one such fault.
func (f Fault) strikesSaga() bool { return f == Cancel || f == LockLost || f == Crash }

// injection is a fault at a point.
type injection struct {
	at    point
	fault Fault
}

func (i injection) String() string { return string(i.fault) + " at " + i.at.String() }

// scenario is the faults of one subtest.
type scenario struct {
	faults []injection
	// mixed means that one fault may keep the saga from reaching another.
	mixed bool
}

func listed(faults []injection) string {
	if len(faults) == 0 {
		return "none"
	}
	texts := make([]string, len(faults))
	for i, fault := range faults {
		texts[i] = fault.String()
	}
	return strings.Join(texts, ", ")
}

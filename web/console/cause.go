package console

import (
	"fmt"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

var causes = map[string]string{
	saga.CodeRefused:       "the service refused",
	saga.CodeCancelled:     "it was cancelled",
	saga.CodeDeadline:      "the saga's deadline passed",
	saga.CodeLockLost:      "it lost a lock",
	saga.CodeOutOfAttempts: "every attempt has been used",
	saga.CodeOutOfTime:     "the step's deadline passed",
	saga.CodeInDoubt:       "no attempt got a clear answer",
	saga.CodeKeyExpired:    "the service may have forgotten the call's key",
	saga.CodeUndoRefused:   "the service refused the undo",
	saga.CodeExpired:       "no signal came in time",
	saga.CodeRejected:      "the signal was rejected",
	saga.CodeMarkedNotDone: "an operator marked the step not done",
	saga.CodeAbandoned:     "an operator gave it up",
	saga.CodeRestored:      "the database was restored and may have lost part of the story",
	saga.CodeOutOfRounds:   "it asked for more rounds than its limit",
	saga.CodeContradicted:  "a late answer contradicts the record, and nobody has acknowledged that",
	saga.CodeEmptyOutput:   "the service reported it done, without saying what it did",
	saga.CodeBroken:        "a value could not be stored or read",
}

// Why puts a cause's code into words that can follow "because".
func Why(code string) string {
	if words, known := causes[code]; known {
		return words
	}
	return refused(code)
}

func refused(code string) string { return fmt.Sprintf("the service refused (%s)", code) }

// refusals collects the codes that handlers gave, which may be spelled as Oxbow's are.
func refusals(history []jobs.Event) map[saga.Cause]bool {
	given := map[saga.Cause]bool{}
	for _, e := range history {
		if e.Outcome == saga.OutcomeFailed && e.Code != saga.CodeRefused && (e.Op == saga.OpDo || e.Op == saga.OpProbe) {
			given[saga.Cause{Step: e.Step, Code: e.Code, Message: e.Message}] = true
		}
	}
	return given
}

// why is [Why] for one saga, where a code may be a child's: its deadline is not the parent's.
func (o *Outline) why(cause saga.Cause) string {
	if o.refusals()[cause] {
		return refused(cause.Code)
	}
	if ChildOf(o.steps()[cause.Step]) == "" {
		return Why(cause.Code)
	}
	switch cause.Code {
	case saga.CodeBroken, saga.CodeRestored, saga.CodeAbandoned, saga.CodeMarkedNotDone:
		return Why(cause.Code)
	case saga.CodeInDoubt:
		return "its child was abandoned"
	case saga.CodeUndoRefused:
		return "the child that was to undo it rolled back"
	}
	return fmt.Sprintf("its child rolled back (%s)", cause.Code)
}

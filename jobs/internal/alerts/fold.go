package alerts

import (
	"strings"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

const (
	// singlesPerCause is how many alerts of one cause are announced one by one.
	singlesPerCause = 5
	// noticesPerKind bounds a definition's notices of one kind, since handlers
	// choose codes and may give every saga another.
	noticesPerKind = 25
)

// cause is what alerts are grouped by. Without step and code it stands for all
// of a definition's alerts of that kind.
type cause struct {
	kind             jobtype.AlertKind
	name, step, code string
}

func causeOf(a jobtype.Alert) cause {
	step, _, _ := strings.Cut(a.Step, ".") // fan-out items count as their step
	return cause{a.Kind, a.Name, step, a.Code}
}

func (c cause) widened() cause { return cause{kind: c.kind, name: c.name} }

// ledger is what has been announced lately.
type ledger struct {
	singles, notices map[cause]int
	groups           map[cause]string // the keys of those still open
}

func (l ledger) add(notice jobtype.Alert) {
	c := causeOf(notice)
	l.notices[c.widened()]++
	if !notice.Group {
		l.singles[c]++
	} else if notice.ClearedAt.IsZero() {
		l.groups[c] = notice.Key
	}
}

// fold is a store.Router. Notices that cleared a moment ago still count, so that
// alerts which come and go are bounded like those that stay.
func fold(fresh, recent []jobtype.Alert) (opened []jobtype.Alert) {
	l := ledger{map[cause]int{}, map[cause]int{}, map[cause]string{}}
	for _, notice := range recent {
		l.add(notice)
	}
	for i, notice := range fresh {
		notice.ClearedAt = time.Time{} // a new notice is open, even if its alert is over
		c := causeOf(notice)
		switch {
		case notice.Kind == jobtype.AlertUnserved || notice.Kind == jobtype.AlertOutbox || notice.Kind == jobtype.AlertSchedule: // already one for many
		case l.groups[c] != "":
			notice.Group = true
		case l.notices[c.widened()] >= noticesPerKind:
			notice.Group, c = true, c.widened()
		default:
			notice.Group = l.singles[c] >= singlesPerCause
		}
		if notice.Group {
			notice.Key, notice.Step, notice.Code = l.groups[c], c.step, c.code
		}
		if notice.Key == "" {
			notice.Key = store.NewNoticeKey()
			l.add(notice)
			opened = append(opened, notice)
		}
		fresh[i].Key = notice.Key
	}
	return opened
}

package pages

import (
	"errors"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

// done returns to the page with one of the notices, about the saga and step that the form named.
func (r *request) done(notice string, err error) (string, error) {
	return ui.Here(r.ctx, "done", strings.TrimRight(notice+"/"+r.exact("saga")+"/"+r.exact("step"), "/")), err
}

// readNotice shows what done put in the address.
func (r *request) readNotice() error {
	name, about, _ := strings.Cut(r.view.Query.Get("done"), "/")
	notice := notices[name]
	if notice == nil || r.view.Done != nil || r.view.Refused != nil {
		return nil
	}
	id, step, _ := strings.Cut(about, "/")
	subject, err := r.subject(id, step)
	r.view.Done = &ui.Notice{Tone: notice.Tone, About: subject, Text: notice.Text}
	return err
}

// subject names a saga and step in words from the database, and none from the request.
func (r *request) subject(id, stepID string) (string, error) {
	if id == "" {
		return "", nil
	}
	run, err := r.client.Get(r.ctx, id)
	switch {
	case errors.Is(err, jobs.ErrNotFound):
		return "", nil
	case err != nil:
		return "", err
	case !slices.ContainsFunc(run.Steps, func(step saga.StepRun) bool { return step.ID == stepID }):
		stepID = ""
	}
	return subjectOf(run, stepID), nil
}

// subjectOf names a saga, and one of its steps unless stepID is empty.
func subjectOf(run *saga.Run, stepID string) string {
	if stepID == "" {
		return console.SagaTitle(run.Name, run.Ref)
	}
	return console.StepTitle(stepID) + " of " + console.SagaTitle(run.Name, run.Ref)
}

// notices are fixed, so that a link cannot put its own words on a page.
var notices = withActions(map[string]*ui.Notice{
	"signal":        {Tone: ui.Good, Text: "The signal is stored, and the saga will act on it."},
	"note":          {Tone: ui.Good, Text: "The note is saved."},
	"owner":         {Tone: ui.Good, Text: "The owner is saved."},
	"paused":        {Tone: ui.Good, Text: "Paused. Calls under way finish, and no new ones start."},
	"resumed":       {Tone: ui.Good, Text: "Resumed."},
	"stopped":       {Tone: ui.Good, Text: "Stopped. The remaining sagas are left as they are."},
	"tick_paused":   {Tone: ui.Good, Text: "Paused. Sagas that have started end as usual, and no other starts."},
	"unscheduled":   {Tone: ui.Good, Text: "The schedule is removed. Sagas that have started end as usual."},
	"lock":          {Tone: ui.Good, Text: "The lock is broken."},
	"acknowledged":  {Tone: ui.Good, Text: "The alert is closed."},
	"nothing_lost":  {Tone: ui.Good, Text: "Recorded that the restore lost nothing. The sagas that it stopped go on by themselves."},
	"declared":      {Tone: ui.Good, Text: "The restore is recorded."},
	"event_retried": {Tone: ui.Good, Text: "The relay will try again now."},
	"event_dropped": {Tone: ui.Good, Text: "The event is discarded, and the rest of its key can go."},
})

// These follow an action's name in the names of its other notices.
const heldNotice, pendingNotice = "_held", "_pending"

func withActions(notices map[string]*ui.Notice) map[string]*ui.Notice {
	add := func(name string, tone ui.Tone, text string) {
		if text != "" {
			notices[name] = &ui.Notice{Tone: tone, Text: text}
		}
	}
	for _, action := range machine.Actions() {
		add(string(action.Name), ui.Good, action.Words.Done)
		add(string(action.Name)+heldNotice, ui.Good, action.IfHeld.Done)
		add(string(action.Name)+pendingNotice, ui.Warning, action.IfPending)
	}
	return notices
}

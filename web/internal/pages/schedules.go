package pages

import (
	"context"
	"strconv"

	"github.com/a-h/templ"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

// scheduleInputShown is how many bytes of a schedule's input its page has.
const scheduleInputShown = 64 << 10

func showSchedules(r *request) (templ.Component, error) {
	filter, filterErr := console.ParseScheduleFilter(r.view.Query)
	page, err := listed(r, filterErr, func() (*jobs.Page[jobs.ScheduleSummary], error) {
		return r.client.Schedules(r.ctx, filter, r.paging(rowsPerPage))
	})
	return schedulesPage(filter, page), err
}

func showSchedule(r *request) (templ.Component, error) {
	s, err := r.client.GetSchedule(r.ctx, r.view.Query.Get("id"))
	return schedulePage(s), err
}

func scheduleLink(ctx context.Context, id string) string {
	return ui.Link(ctx, "/schedules/one", "id", id)
}

func scheduleLook(state jobs.ScheduleState) ui.Look {
	if state == jobs.ScheduleHeld { // a lock that is held is in good order
		return ui.LookOf("stuck")
	}
	return ui.LookOf(state)
}

func scheduledSaga(s jobs.ScheduleSummary) string {
	if s.Version == 0 {
		return s.Name
	}
	return s.Name + " v" + strconv.Itoa(s.Version)
}

// troubledState is the state of the schedules that an alert is about.
func troubledState(alert jobs.Alert) jobs.ScheduleState {
	if alert.Code == string(jobs.ScheduleHeld) {
		return jobs.ScheduleHeld
	}
	return jobs.ScheduleLate
}

// scheduleForms are what can be done about a schedule. Each way to resume has a button of
// its own, so that nobody starts or drops a period's sagas by leaving a default in place.
func scheduleForms(s jobs.ScheduleSummary) []ui.Form {
	about := console.Spell(s.ID)
	form := func(do, label, effect string) ui.Form {
		return ui.Form{Do: do, Hidden: map[string]string{"id": s.ID}, About: about, Label: label, Confirm: label + ": " + about, Effect: effect}
	}
	remove := form("unschedule", "Remove", "No tick starts again, not even one that is due. Sagas that have started end as usual. This page cannot bring it back.")
	remove.Tone = ui.Danger
	if s.State != jobs.SchedulePaused {
		return []ui.Form{form("pause", "Pause", "No tick starts until it is resumed. Sagas that have started end as usual."), remove}
	}
	skip := form("resume", "Resume from now", "Goes on from the first tick that is still to come. Those that have passed never start.")
	start := form("resume", "Resume and catch up", "Starts a saga for each tick that has passed, oldest first.")
	if s.LatestOnly {
		start.Effect = "Starts a saga for the latest tick that has passed."
	}
	skip.Hidden["missed"], start.Hidden["missed"] = string(jobs.SkipMissed), string(jobs.StartMissed)
	return []ui.Form{skip, start, remove}
}

func pauseSchedule(r *request, reason string) (string, error) {
	return r.done("tick_paused", r.client.PauseSchedule(r.ctx, r.exact("id"), reason))
}

func resumeSchedule(r *request, reason string) (string, error) {
	return r.done("resumed", r.client.ResumeSchedule(r.ctx, r.exact("id"), jobs.Missed(r.word("missed")), reason))
}

func unschedule(r *request, reason string) (string, error) {
	return ui.Link(r.ctx, "/schedules", "done", "unscheduled"), r.client.Unschedule(r.ctx, r.exact("id"), reason)
}

func acknowledgeRefForm(alert jobs.Alert) ui.Form {
	f := acknowledgeForm(alert, "the ref of "+alert.Name+" "+shortID(alert.SagaID))
	f.Effect = "Closes the alert and changes nothing else. First check that this saga did what the schedule should have."
	return f
}

package pages

import "github.com/oxbow/oxbow/web/internal/ui"

func (s *site) routes() {
	type forms = map[string]action
	s.route("/", showOverview, nil)
	s.route("/queue", showQueue, nil)
	s.route("/queue/group", showGroup, forms{"resolve": reasoned(resolve), "note": addNote, "owner": assign, "preview": previewBulk})
	s.route("/find", find, nil)
	s.route("/sagas", showSagas, forms{"preview": previewBulk})
	s.route("/sagas/:id", showSaga, forms{
		"resolve": reasoned(resolve), "signal": signal,
		"note": addNote, "owner": assign, "acknowledge": reasoned(acknowledge),
	})
	s.route("/sagas/:id/payload", showPayload, nil)
	s.route("/alerts", showAlerts, forms{"acknowledge": reasoned(acknowledge), "declare_restore": reasoned(declareRestore)})
	s.route("/bulk", showBulks, nil)
	s.route("/bulk/:id", showBulk, forms{"start": reasoned(startBulk), "stop": reasoned(stopBulk)})
	s.route("/definitions", showDefinitions, forms{"pause": reasoned(switchDefinition), "resume": reasoned(switchDefinition)})
	s.route("/definitions/plan", showPlan, nil)
	s.route("/workers", showWorkers, nil)
	s.route("/waiting", showWaiting, nil)
	s.route("/services", showServices, forms{"pause": reasoned(switchService), "resume": reasoned(switchService)})
	s.route("/locks", showLocks, forms{"break": reasoned(breakLock)})
	s.route("/schedules", showSchedules, nil)
	s.route("/schedules/one", showSchedule, forms{"pause": reasoned(pauseSchedule), "resume": reasoned(resumeSchedule), "unschedule": reasoned(unschedule)})
	s.route("/audit", showAudit, nil)
	if s.Outbox != nil {
		s.route("/outbox", showOutbox, forms{"retry": reasoned(decideEvent), "discard": reasoned(decideEvent), "retry_parked": reasoned(retryParked)})
	}
}

// queueSection is the queue's place among the sections.
const queueSection = 1

func (s *site) sections() []ui.NavItem {
	sections := []ui.NavItem{
		{Label: "Overview", Path: "/", Key: "o"},
		queueSection: {Label: "Queue", Path: "/queue", Key: "q"},
		{Label: "Sagas", Path: "/sagas", Key: "s"},
		{Label: "Alerts", Path: "/alerts", Key: "a"},
		{Label: "Bulk actions", Path: "/bulk", Key: "b"},
		{Label: "Schedules", Path: "/schedules", Key: "c"},
		{Label: "Waiting", Path: "/waiting", Key: "t"},
		{Label: "Services", Path: "/services", Key: "v"},
		{Label: "Locks", Path: "/locks", Key: "l"},
	}
	if s.Outbox != nil {
		sections = append(sections, ui.NavItem{Label: "Outbox", Path: "/outbox", Key: "x"})
	}
	return append(sections,
		ui.NavItem{Label: "Definitions", Path: "/definitions", Key: "d"},
		ui.NavItem{Label: "Workers", Path: "/workers", Key: "w"},
		ui.NavItem{Label: "Audit", Path: "/audit", Key: "u"},
	)
}

// countStuck puts the number of stuck sagas on every page.
func (r *request) countStuck() error {
	queue, err := r.readQueue()
	if err == nil {
		r.view.Nav[queueSection].Count = int(sagasIn(queue.Stuck))
	}
	return err
}

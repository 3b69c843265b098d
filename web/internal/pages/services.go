package pages

import (
	"strings"

	"github.com/a-h/templ"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

func showServices(r *request) (templ.Component, error) {
	services, err := r.client.Services(r.ctx)
	return servicesPage(services), err
}

func serviceForm(s jobs.Service) ui.Form {
	return pauseForm(s.State == jobs.ServicePaused, s.Name, map[string]string{"name": s.Name},
		"Holds every call to it, undos too, and spends no attempts. Calls in flight finish, and sagas' deadlines still hold.",
		"Lets the held calls through gradually.")
}

func switchService(r *request, reason string) (string, error) {
	if r.word("do") == "pause" {
		return r.done("paused", r.client.PauseService(r.ctx, r.exact("name"), reason))
	}
	return r.done("resumed", r.client.ResumeService(r.ctx, r.exact("name"), reason))
}

func limitsOf(s jobs.Service) string {
	limits := console.Limits(s, ui.Number, ui.Span)
	if len(limits) == 0 {
		return "none"
	}
	return strings.Join(limits, ", ")
}

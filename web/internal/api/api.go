// Package api serves the JSON API. Whoever mounts it decides who may call, and
// names them with jobs.WithActor.
package api

import (
	"cmp"
	_ "embed"
	"log/slog"
	"net/http"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/web/console"
)

// Base is the path that every route starts with.
const Base = "/api/v1"

//go:embed openapi.yaml
var openAPI []byte

// Config sets up [Handler].
type Config struct {
	// Outbox is what the outbox routes report on. Without it they answer 404.
	Outbox *outbox.Outbox
	// MaxBodyBytes defaults to 4 MiB.
	MaxBodyBytes int64
	// Logger gets the errors that replies do not show. It defaults to slog.Default().
	Logger *slog.Logger
}

type server struct {
	client *console.Client
	Config
}

// Handler serves paths that start with [Base]. Only GET changes nothing.
func Handler(client *console.Client, cfg Config) http.Handler {
	cfg.MaxBodyBytes, cfg.Logger = cmp.Or(cfg.MaxBodyBytes, 4<<20), cmp.Or(cfg.Logger, slog.Default())
	s, e := &server{client, cfg}, echo.New()
	e.HTTPErrorHandler = s.writeProblem
	get := func(path string, handle echo.HandlerFunc, query ...[]string) {
		e.GET(Base+path, handle, onlyQuery(slices.Concat(query...)))
	}
	post := func(path string, handle echo.HandlerFunc) { e.POST(Base+path, handle, onlyQuery(nil), s.limitBody) }
	filter, paging := console.FilterNames, console.PagingNames

	get("/openapi.yaml", func(c echo.Context) error { return c.Blob(http.StatusOK, "application/yaml", openAPI) })
	get("/sagas", s.list, filter, paging)
	post("/sagas", withBody(s.enqueue))
	get("/sagas/:id", s.saga)
	get("/sagas/:id/story", s.story)
	get("/sagas/:id/wait", s.wait, []string{"timeout"})
	post("/sagas/:id/cancel", withBody(s.cancel))
	post("/sagas/:id/resolve", withBody(s.resolve))
	post("/sagas/:id/signal", withBody(s.signal))
	post("/sagas/:id/break-lock", withBody(s.breakLock))
	post("/settle", withBody(s.settle))

	get("/queue", s.queue)
	get("/queue/entries", s.queueEntries, filter, paging, []string{"group"})
	post("/notes", withBody(s.addNote))
	post("/owners", withBody(s.assign))
	get("/bulks", s.bulks, paging)
	post("/bulks", withBody(s.previewBulk))
	get("/bulks/:number", s.bulk)
	get("/bulks/:number/items", s.bulkItems, paging, []string{"result"})
	post("/bulks/:number/start", withBody(s.startBulk))
	post("/bulks/:number/stop", withBody(s.stopBulk))

	get("/stats", s.stats, []string{"window"})
	get("/doctor", s.doctor)
	get("/definitions", listOf(client.Definitions))
	post("/definitions/pause", withBody(switchDefinition(client.Pause)))
	post("/definitions/resume", withBody(switchDefinition(client.Resume)))
	get("/workers", listOf(client.Workers))
	get("/waiting", s.waiting, paging, console.WaitingFilterNames)
	get("/audit", s.audit, console.AuditFilterNames, paging)
	get("/locks", s.locks, paging, []string{"prefix"})
	get("/alerts", s.alerts, paging, []string{"saga", "kind", "cleared"})
	post("/alerts/:number/acknowledge", withBody(s.acknowledge))
	get("/restore", s.restore)
	post("/restore", withBody(s.declareRestore))
	post("/restore/:number/nothing-lost", withBody(s.confirmNothingLost))
	get("/services", listOf(client.Services))
	post("/services/pause", withBody(switchService(client.PauseService)))
	post("/services/resume", withBody(switchService(client.ResumeService)))

	get("/schedules", s.schedules, paging, console.ScheduleFilterNames)
	post("/schedules", withBody(s.schedule))
	get("/schedules/one", s.oneSchedule, []string{"id"})
	post("/schedules/pause", withBody(switchSchedule(client.PauseSchedule)))
	post("/schedules/resume", withBody(s.resumeSchedule))
	post("/schedules/remove", withBody(switchSchedule(client.Unschedule)))

	get("/outbox", s.needOutbox(s.outboxLag))
	get("/outbox/events", s.needOutbox(s.outboxEvents), paging, []string{"parked"})
	get("/outbox/decisions", s.needOutbox(s.outboxDecisions), paging)
	post("/outbox/retry", s.needOutbox(withBody(s.retryParked)))
	post("/outbox/events/:number/retry", s.needOutbox(withBody(decideEvent(cfg.Outbox.Retry))))
	post("/outbox/events/:number/discard", s.needOutbox(withBody(decideEvent(cfg.Outbox.Discard))))
	return e
}

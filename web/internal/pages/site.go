// Package pages is the dashboard's pages: each has a .go file that reads and
// acts through the client, and a .templ file that draws.
package pages

import (
	"cmp"
	"log/slog"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/oxbow/oxbow/db/outbox"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

// Config is the part of web.Config that pages need, checked and filled in.
type Config struct {
	Prefix, Title, TraceURL string
	Outbox                  *outbox.Outbox
	Logger                  *slog.Logger
}

type site struct {
	Config
	client *console.Client
	echo   *echo.Echo
}

// A page reads what it shows.
type page func(*request) (templ.Component, error)

// New returns the pages. Requests must already be admitted, with their prefix
// taken off and their user in the context.
func New(client *console.Client, cfg Config) http.Handler {
	s := &site{Config: cfg, client: client, echo: echo.New()}
	s.echo.HTTPErrorHandler = s.fail
	s.echo.Match(reads, "/assets/:name", echo.WrapHandler(http.HandlerFunc(ui.ServeAsset)))
	s.routes()
	return s.echo
}

var reads = []string{http.MethodGet, http.MethodHead}

// route serves a page, and the forms on it, at one address. So a refused form
// comes back in its page, and that page can be reloaded and shared.
func (s *site) route(path string, show page, does map[string]action) {
	s.echo.Match(reads, path, func(c echo.Context) error { return s.request(c).show(http.StatusOK, show) })
	all := map[string]action{"nothing_lost": reasoned(confirmNothingLost)} // its banner may be on any page
	maps.Copy(all, does)
	s.echo.POST(path, func(c echo.Context) error { return s.request(c).act(all, show) })
}

func (s *site) request(c echo.Context) *request {
	view := &ui.View{
		Prefix: s.Prefix, Site: s.Title, Path: c.Request().URL.Path, Query: c.QueryParams(),
		Now: time.Now(), Nav: s.sections(),
	}
	return &request{site: s, http: c, view: view, ctx: ui.WithView(c.Request().Context(), view)}
}

func (r *request) show(status int, show page) error {
	component, err := show(r)
	if err != nil || component == nil { // a page may redirect instead
		return err
	}
	if err := cmp.Or(r.countStuck(), r.warnOfRestore(), r.readNotice()); err != nil {
		return err
	}
	return r.render(max(status, r.status), component)
}

func (r *request) render(status int, component templ.Component) error {
	var html strings.Builder
	if err := component.Render(r.ctx, &html); err != nil {
		return err
	}
	return r.http.HTML(status, html.String())
}

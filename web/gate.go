package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/oxbow/oxbow/internal/usercode"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/internal/ui"
)

var safetyHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
}

// gate is the one way in to the pages, the API and the metrics.
type gate struct {
	cfg     Config
	origins *http.CrossOriginProtection
	next    http.Handler
}

type refusal struct {
	status int
	detail string
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range safetyHeaders {
		w.Header().Set(name, value)
	}
	route, mounted := g.route(r)
	api := route == "/api" || strings.HasPrefix(route, "/api/")
	user, refused := g.admit(w, r)
	if refused == nil && !mounted {
		refused = &refusal{http.StatusNotFound, fmt.Sprintf("The dashboard is under %s/. If it is mounted elsewhere, set web.Config.Prefix to that path.", g.cfg.Prefix)}
	}
	switch {
	case refused == nil:
	case api:
		refused.writeProblem(w)
		return
	case refused.status == http.StatusUnauthorized && g.cfg.SignInURL != "" && route != "/metrics":
		http.Redirect(w, r, g.cfg.SignInURL, http.StatusSeeOther)
		return
	default:
		http.Error(w, refused.detail, refused.status)
		return
	}

	via := "dashboard"
	if api {
		via = "api"
	}
	ctx := ui.WithUser(jobs.WithActor(r.Context(), user.Name, via), ui.User{Name: user.Name, MayAct: user.mayAct()})
	inner := r.Clone(ctx)
	inner.URL.Path, inner.URL.RawPath = route, ""
	inner.Body = http.MaxBytesReader(w, r.Body, g.cfg.MaxRequestBytes)
	g.next.ServeHTTP(w, inner)
}

func (u User) mayAct() bool { return u.Role == Operator && strings.TrimSpace(u.Name) != "" }

// route returns the request's path below the prefix.
func (g *gate) route(r *http.Request) (route string, mounted bool) {
	whole := r.URL.Path
	if sent, err := url.ParseRequestURI(r.RequestURI); err == nil && path.Join(g.cfg.Prefix, whole) == path.Clean(sent.Path) {
		whole = sent.Path // as it was before http.StripPrefix
	}
	rest, mounted := strings.CutPrefix(path.Clean("/"+whole)+"/", g.cfg.Prefix+"/")
	return path.Clean("/" + rest), mounted
}

func (g *gate) admit(w http.ResponseWriter, r *http.Request) (User, *refusal) {
	addressed := func(allowed string) bool { return hostName(allowed) == hostName(r.Host) }
	switch {
	case g.cfg.Access == nil:
		return User{}, &refusal{http.StatusForbidden, "The dashboard is closed. Set web.Config.Access to say who may use it."}
	case len(g.cfg.AllowedHosts) > 0 && !slices.ContainsFunc(g.cfg.AllowedHosts, addressed):
		return User{}, unknownHost(r)
	case g.origins.Check(r) != nil:
		return User{}, &refusal{http.StatusForbidden, "A page on another site may not change anything here. Open the dashboard itself and try again."}
	}

	user, err := g.cfg.Access(r)
	if err = usercode.Error(err); errors.Is(err, errNeedsPassword) {
		w.Header().Set("WWW-Authenticate", `Basic realm="Oxbow", charset="UTF-8"`)
	}
	writes := r.Method != http.MethodGet && r.Method != http.MethodHead
	switch {
	case err != nil:
		g.cfg.Logger.DebugContext(r.Context(), "oxbow: Access refused a request", "error", err)
		return user, &refusal{http.StatusUnauthorized, "Sign in to use the dashboard."}
	case user.assumed && len(g.cfg.AllowedHosts) == 0 && !slices.ContainsFunc(LoopbackHosts(), addressed):
		return User{}, unknownHost(r)
	case user.Role != Viewer && user.Role != Operator:
		return user, &refusal{http.StatusForbidden, "You have no role here. Ask to be made a viewer or an operator."}
	case writes && user.Role == Viewer:
		return user, &refusal{http.StatusForbidden, "Viewers cannot change anything. Ask an operator."}
	case writes && !user.mayAct():
		return user, &refusal{http.StatusForbidden, "Changes are recorded by name, and web.Config.Access gave you none. Have it set User.Name."}
	case r.ContentLength > g.cfg.MaxRequestBytes:
		return user, &refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("The request is over %d bytes. Send less, or raise web.Config.MaxRequestBytes.", g.cfg.MaxRequestBytes)}
	}
	return user, nil
}

func unknownHost(r *http.Request) *refusal {
	return &refusal{http.StatusForbidden, fmt.Sprintf("This server does not answer to the name %.100q. Use the address that it printed, or add the name to its allowed hosts.", hostName(r.Host))}
}

// hostName drops the port, the brackets, a final dot and letter case.
func hostName(host string) string {
	host = strings.TrimSpace(host)
	if bareIPv6 := strings.Count(host, ":") > 1 && !strings.HasPrefix(host, "["); !bareIPv6 {
		host = (&url.URL{Host: host}).Hostname()
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

var problemCodes = map[int]string{
	http.StatusUnauthorized: "unauthorized", http.StatusForbidden: "forbidden",
	http.StatusNotFound: "no_route", http.StatusRequestEntityTooLarge: "over_limit",
}

func (f *refusal) writeProblem(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(f.status)
	_ = json.NewEncoder(w).Encode(struct { // a failure means that the caller has gone
		Type   string `json:"type"`
		Title  string `json:"title"`
		Status int    `json:"status"`
		Detail string `json:"detail"`
		Code   string `json:"code"`
	}{"about:blank", http.StatusText(f.status), f.status, f.detail, problemCodes[f.status]})
}

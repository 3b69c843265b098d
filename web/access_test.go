package web_test

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/internal/testkit/pgtest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web"
)

// doors has one path of each kind that the handler serves.
var doors = []string{"/", "/assets/base.css", "/metrics", "/api/v1/sagas"}

const cancelForm = "do=resolve&decision=cancel&reason=asked+for"

func idle(t *testing.T) *jobs.Client {
	t.Parallel()
	return ct.New(t, ct.Pool(t), jobs.Config{})
}

func TestEverythingIsClosedUntilAccessLetsSomeoneIn(t *testing.T) {
	client := idle(t)
	unknown := func(*http.Request) (web.User, error) {
		return web.User{Name: "x", Role: web.Operator}, errors.New("directory.internal is down")
	}
	for status, configs := range map[int][]web.Config{
		http.StatusOK:           {{Access: viewer}},
		http.StatusUnauthorized: {{Access: unknown}, {Access: web.BasicAuth()}},
		http.StatusForbidden:    {{}, {Access: web.Everyone(web.User{Name: "x"})}, {Access: web.Everyone(web.User{Name: "x", Role: "admin"})}},
	} {
		for _, cfg := range configs {
			v := serve(t, client, cfg)
			for _, path := range doors {
				p := v.send(http.MethodGet, path, "").is(status).omits("directory.internal")
				require.Equal(t, "no-store", p.Header.Get("Cache-Control"), path)
				require.Equal(t, "nosniff", p.Header.Get("X-Content-Type-Options"))
				require.Contains(t, p.Header.Get("Content-Security-Policy"), "default-src 'none'")
				require.NotContains(t, p.Header.Get("Content-Security-Policy"), "unsafe")
			}
		}
	}

	p := serve(t, client, web.Config{}).send(http.MethodGet, "/api/v1/sagas", "")
	require.Equal(t, "application/problem+json", p.Header.Get("Content-Type"))
	var problem struct {
		Status       int
		Code, Detail string
	}
	require.NoError(t, json.Unmarshal([]byte(p.HTML), &problem))
	require.Equal(t, "403 forbidden", fmt.Sprint(problem.Status, " ", problem.Code))
	require.Contains(t, problem.Detail, "Config.Access")
}

func TestOnlyANamedOperatorOnThisSiteChangesAnything(t *testing.T) {
	s, v := openShop(t)
	id := s.book("trip-1", 0)
	page, call := "/sagas/"+id, "/api/v1/sagas/"+id+"/cancel"
	refuses := func(v *visitor, headers ...string) {
		t.Helper()
		v.send(http.MethodPost, page, cancelForm, headers...).is(http.StatusForbidden)
		v.send(http.MethodPost, call, `{"reason":"x"}`, append(headers, "Content-Type", "application/json")...).is(http.StatusForbidden)
	}
	refuses(serve(t, s.client, web.Config{Access: viewer}))
	refuses(serve(t, s.client, web.Config{Access: web.Everyone(web.User{Name: " ", Role: web.Operator})}))
	refuses(v, "Sec-Fetch-Site", "cross-site")
	refuses(v, "Sec-Fetch-Site", "same-site")
	refuses(v, "Origin", "https://other.example")
	v.open(page + "?" + cancelForm)
	require.Equal(t, saga.Running, s.run(id).Status)

	trusting := serve(t, s.client, web.Config{Access: operator, TrustedOrigins: []string{"https://other.example"}})
	trusting.send(http.MethodPost, call, `{"reason":"x"}`, "Origin", "https://other.example", "Content-Type", "application/json").is(http.StatusOK)
	require.Equal(t, 1, ct.Count(t, s.pool, "SELECT count(*) FROM oxbow.audit WHERE actor = 'on-call' AND via = 'api'"))
}

func TestAnotherSitesNamePointedAtLoopbackIsRefused(t *testing.T) {
	v := serve(t, idle(t), web.Config{Access: operator, AllowedHosts: append(web.LoopbackHosts(), " Ops.Example:8443")})
	for _, host := range []string{"localhost:8080", "LOCALHOST.", "127.0.0.1", "[::1]:8080", "[::1]", "ops.example"} {
		v.send(http.MethodGet, "/", "", "Host", host).is(http.StatusOK)
	}
	for _, host := range []string{"other.example:8080", "localhost.other.example", "127.0.0.1.other.example"} {
		for _, path := range doors {
			v.send(http.MethodGet, path, "", "Host", host, "X-Forwarded-Host", "localhost").is(http.StatusForbidden)
		}
		// To the browser such a page is of the same origin.
		v.send(http.MethodPost, "/services", "", "Host", host, "Origin", "http://"+host, "Sec-Fetch-Site", "same-origin").is(http.StatusForbidden)
	}
}

func TestBasicAuthKnowsEachAccountByItsOwnPassword(t *testing.T) {
	v := serve(t, idle(t), web.Config{Access: web.BasicAuth(
		web.Account{Name: "on-call", Password: "first", Role: web.Operator},
		web.Account{Name: "support", Password: "second", Role: web.Viewer},
		web.Account{Name: "unset", Role: web.Operator},
	)})
	as := func(login string) *page {
		return v.send(http.MethodGet, "/", "", "Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(login)))
	}
	as("On-call :first").is(http.StatusOK).says("on-call").omits("read only")
	as("support:second").is(http.StatusOK).says("read only")
	for _, login := range []string{"on-call:second", "on-call:FIRST", "on-call:", "unset:", ":"} {
		require.Contains(t, as(login).is(http.StatusUnauthorized).Header.Get("WWW-Authenticate"), "Basic")
	}
}

func TestOnlyBrowsersAreSentToSignIn(t *testing.T) {
	handler, err := web.NewHandler(idle(t), web.Config{Access: web.BasicAuth(), SignInURL: "/login"})
	require.NoError(t, err)
	mux := http.NewServeMux()
	mux.Handle("/", handler)
	mux.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "the host's own page") })
	v := visit(t, mux)
	v.open("/queue").says("the host's own page")
	v.send(http.MethodGet, "/metrics", "").is(http.StatusUnauthorized)
	v.send(http.MethodGet, "/api/v1/sagas", "").is(http.StatusUnauthorized)
}

func TestItWorksUnderAnyPrefixStrippedOrNot(t *testing.T) {
	s, _ := openShop(t)
	s.buy("order-1", "", saga.Completed)
	for typed, prefix := range map[string]string{"/sagas": "/sagas", "ops/a b/": "/ops/a b", "/api": "/api", "/": ""} {
		handler, err := web.NewHandler(s.client, web.Config{Access: viewer, Prefix: typed})
		require.NoError(t, err)
		escaped := strings.ReplaceAll(prefix, " ", "%20")
		for _, mounted := range []http.Handler{handler, http.StripPrefix(prefix, handler)} {
			v := visit(t, mounted)
			for _, path := range append(doors, "", "/queue/") {
				v.open(escaped + path)
			}
			p := v.open(escaped + "/").follow("Sagas").follow("order-1").says("Completed")
			for n := range p.root.Descendants() {
				for _, a := range n.Attr {
					if (a.Key == "href" || a.Key == "src" || a.Key == "action") && a.Val[0] != '#' {
						require.True(t, strings.HasPrefix(a.Val, escaped+"/"), "%s leaves the prefix %s", a.Val, prefix)
					}
				}
			}
		}
	}
	serve(t, s.client, web.Config{Access: viewer, Prefix: "/sagas"}).send(http.MethodGet, "/sagasx/queue", "").is(http.StatusNotFound).says("Config.Prefix")
}

func TestABodyOverTheLimitIsRefusedWhetherOrNotItSaysItsLength(t *testing.T) {
	v := serve(t, idle(t), web.Config{Access: operator, MaxRequestBytes: 100})
	body := "reason=" + strings.Repeat("x", 200)
	v.send(http.MethodPost, "/services", body).is(http.StatusRequestEntityTooLarge).says("MaxRequestBytes")
	v.send(http.MethodPost, "/api/v1/sagas", body).is(http.StatusRequestEntityTooLarge).says("over_limit")

	chunked, err := http.NewRequest(http.MethodPost, v.URL+"/services", io.MultiReader(strings.NewReader(body)))
	require.NoError(t, err)
	chunked.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	v.do(chunked).is(http.StatusRequestEntityTooLarge).says("over 100 bytes")
}

func TestEveryMistakeInTheConfigIsReportedAtOnce(t *testing.T) {
	t.Parallel()
	_, err := web.NewHandler(nil, web.Config{
		Prefix: "https://ops.example/sagas", AllowedHosts: []string{"*.example"}, TrustedOrigins: []string{"ops.example"},
		MaxRequestBytes: -1, TraceURL: "https://traces.example/",
	})
	for _, name := range []string{"client", "Prefix", "AllowedHosts", "TrustedOrigins", "MaxRequestBytes", "TraceURL"} {
		require.ErrorContains(t, err, name)
	}
}

func TestTheDatabasesTroubleIsNamedButItsErrorsGoOnlyToTheLog(t *testing.T) {
	t.Parallel()
	pool, log := pgtest.Pool(t), ct.NewLog(t)
	v := serve(t, ct.New(t, pool, jobs.Config{}), web.Config{Access: operator, Logger: log.Logger()})
	v.send(http.MethodGet, "/", "").is(http.StatusServiceUnavailable).says("migrat")

	pool = ct.Pool(t)
	v = serve(t, ct.New(t, pool, jobs.Config{}), web.Config{Access: operator, Logger: log.Logger()})
	pool.Close()
	v.send(http.MethodPost, "/services", "do=pause&name=x&reason=my+words").is(http.StatusInternalServerError).
		says("may or may not have been recorded", "my words").omits("closed pool")
	require.Contains(t, log.String(), "closed pool")
}

func TestEveryoneIsLetInOnlyUnderLoopbackNamesByDefault(t *testing.T) {
	client := idle(t)
	v := serve(t, client, web.Config{Access: operator})
	v.send(http.MethodGet, "/", "", "Host", "localhost:8080").is(http.StatusOK)
	v.send(http.MethodGet, "/", "", "Host", "other.example").is(http.StatusForbidden)

	signedIn := func(*http.Request) (web.User, error) { return web.User{Name: "on-call", Role: web.Operator}, nil }
	serve(t, client, web.Config{Access: signedIn}).send(http.MethodGet, "/", "", "Host", "ops.example").is(http.StatusOK)
}

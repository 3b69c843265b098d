package api_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/db/outbox"
	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/api"
)

// secret goes into inputs and outputs, and no reply may hold it.
const secret = "4111-1111"

type payment struct {
	Seat string `json:"seat"`
	Card string `json:"card" oxbow:"secret"`
}

// checkout waits for approval and then sticks at its pivot.
func checkout() *saga.Definition[payment] {
	capture := saga.Pivot("capture", func(context.Context, saga.Call[payment]) (payment, error) {
		return payment{}, errors.New("gateway timeout")
	})
	return saga.Define("checkout", 1,
		saga.Await("approve", time.Hour, func(saga.Call[payment], bool) error { return nil }),
		capture.Retry(saga.Policy{MaxAttempts: 1}).Service("payments"),
	).Locks(time.Hour, func(p payment) []string { return []string{p.Seat} })
}

// rig calls the API of a client without the saga's code, and holds each exchange to the OpenAPI file.
type rig struct {
	*testing.T
	pool    *pgxpool.Pool
	worker  *jobs.Client
	outbox  *outbox.Outbox
	handler http.Handler
	spec    *openapi3.T
	router  routers.Router
	// succeeded has the IDs of the operations that have.
	succeeded map[string]bool
}

func newRig(t *testing.T) *rig {
	t.Helper()
	r := &rig{T: t, pool: ct.Pool(t), succeeded: map[string]bool{}}
	var err error
	r.worker = ct.Start(t, r.pool, ct.Sagas(checkout()))
	r.outbox, err = outbox.New(r.pool, outbox.Config{Logger: ct.NewLog(t).Logger()})
	require.NoError(t, err)
	r.handler = api.Handler(console.NewClient(ct.New(t, r.pool, jobs.Config{})), api.Config{Outbox: r.outbox, MaxBodyBytes: 10_000, Logger: ct.NewLog(t).Logger()})

	r.spec, err = openapi3.NewLoader().LoadFromData(r.serve(r.request("GET /openapi.yaml", "")).Body.Bytes())
	require.NoError(t, err)
	require.NoError(t, r.spec.Validate(t.Context()))
	// Clients are told to expect new fields, but each must be in the file.
	for _, schema := range r.spec.Components.Schemas {
		if len(schema.Value.Properties) > 0 {
			schema.Value.WithoutAdditionalProperties()
		}
	}
	r.spec.Servers = openapi3.Servers{{URL: api.Base}}
	r.router, err = legacy.NewRouter(r.spec)
	require.NoError(t, err)
	return r
}

func (r *rig) request(route, body string) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	req := httptest.NewRequestWithContext(jobs.WithActor(r.Context(), "ada", "api"), method, api.Base+path, strings.NewReader(body))
	req.Header.Set("Content-Type", "application/json")
	return req
}

func (r *rig) serve(req *http.Request) *httptest.ResponseRecorder {
	recorded := httptest.NewRecorder()
	r.handler.ServeHTTP(recorded, req)
	return recorded
}

// call requires a status, and returns the reply's text.
func (r *rig) call(status int, route, body string) string {
	r.Helper()
	got, req := r.serve(r.request(route, body)), r.request(route, body)
	text := got.Body.String()
	require.Equal(r, status, got.Code, "%s: %s", route, text)
	require.NotContains(r, text, secret)

	found, params, err := r.router.FindRoute(req)
	require.NoError(r, err, route)
	input := &openapi3filter.RequestValidationInput{Request: req, PathParams: params, Route: found}
	if status < http.StatusBadRequest {
		require.NoError(r, openapi3filter.ValidateRequest(r.Context(), input), route)
		_, documented := found.Operation.Responses.Map()[got.Result().Status[:3]]
		require.True(r, documented, route)
		r.succeeded[found.Operation.OperationID] = true
	}
	output := &openapi3filter.ResponseValidationInput{RequestValidationInput: input, Status: got.Code, Header: got.Header()}
	require.NoError(r, openapi3filter.ValidateResponse(r.Context(), output.SetBodyBytes(got.Body.Bytes())), route)
	return text
}

func (r *rig) get(path string) string {
	r.Helper()
	return r.call(http.StatusOK, "GET "+path, "")
}

func (r *rig) post(path, body string) string {
	r.Helper()
	return r.call(http.StatusOK, "POST "+path, body)
}

func (r *rig) do(path, body string) {
	r.Helper()
	r.call(http.StatusNoContent, "POST "+path, body)
}

// first returns the first value of a field, at any depth.
func (r *rig) first(field, reply string) string {
	r.Helper()
	found := regexp.MustCompile(`"` + field + `":"?([^",}]*)`).FindStringSubmatch(reply)
	require.NotNil(r, found, "no %s in %s", field, reply)
	return found[1]
}

func (r *rig) enqueue(ref string) string {
	r.Helper()
	input, err := json.Marshal(payment{Seat: ref, Card: secret})
	require.NoError(r, err)
	return r.first("id", r.post("/sagas", `{"name":"checkout","ref":"`+ref+`","input":`+string(input)+`}`))
}

func (r *rig) stuck(ref string) (id, revision string) {
	r.Helper()
	id = r.enqueue(ref)
	r.do("/sagas/"+id+"/signal", `{"name":"approve","payload":true}`)
	run := r.get("/sagas/" + id + "/wait?timeout=2m")
	require.Equal(r, "stuck", r.first("status", run))
	_, err := r.pool.Exec(r.Context(), `UPDATE oxbow.history SET change = replace(change, 'gateway timeout"', $1) WHERE saga_id = $2`, `gateway timeout for `+secret+`"`, id)
	require.NoError(r, err) // as a release that scrubbed less would have stored it
	return id, r.first("revision", run)
}

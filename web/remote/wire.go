// Package remote runs saga steps over HTTP, at both ends, on net/http alone.
//
// A [Client] sends a step's request with its idempotency key and says what the
// reply proves. Use [Action], [Compensation] and [Probe] for any provider, and
// [Compensatable], [Pivot] and [Retriable] for a service that follows Oxbow's
// protocol. A [Server] makes an ordinary handler follow it. docs/http.md gives
// the protocol for other languages.
package remote

import (
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"
)

const (
	headerKey         = "Idempotency-Key"
	headerSagaID      = "Oxbow-Saga-Id"
	headerFirstSent   = "Oxbow-First-Sent"
	headerActionKey   = "Oxbow-Action-Key"
	headerMustSucceed = "Oxbow-Must-Succeed"

	headerOutcome  = "Oxbow-Outcome"
	headerCode     = "Oxbow-Code"
	headerReplayed = "Idempotent-Replayed"
	headerRetry    = "Retry-After"
)

// The values of Oxbow-Outcome.
const (
	wireDone      = "done"
	wirePending   = "pending"
	wireRefused   = "refused"
	wireNoEffect  = "no-effect"
	wirePostponed = "postponed"
	wireNothing   = "nothing"
	wireUnknown   = "unknown"
)

// What is added to an action's path.
const (
	undoPath  = "/undo"
	probePath = "/probe"
)

const (
	defaultMaxBody = 1 << 20
	maxRetryAfter  = 24 * time.Hour
)

// Reply is an HTTP response, read in full.
type Reply struct {
	Status int         `json:"status"`
	Header http.Header `json:"header,omitempty"`
	Body   []byte      `json:"body,omitempty"`
}

// retryAfter measures a date by the service's own clock where it can.
func (r *Reply) retryAfter() time.Duration {
	value := r.Header.Get(headerRetry)
	if seconds, err := strconv.ParseUint(value, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	until, err := http.ParseTime(value)
	if err != nil {
		return 0
	}
	now, err := http.ParseTime(r.Header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return min(max(until.Sub(now), 0), maxRetryAfter)
}

func (r *Reply) setRetryAfter(d time.Duration) {
	if d > 0 {
		r.Header.Set(headerRetry, strconv.FormatFloat(math.Ceil(d.Seconds()), 'f', 0, 64))
	}
}

func (r *Reply) successful() bool  { return r.Status/100 == 2 }
func (r *Reply) clientError() bool { return r.Status/100 == 4 }

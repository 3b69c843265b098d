package remote

import (
	"net/http"
	"time"

	"go.opentelemetry.io/otel/propagation"
)

// Config describes one service. The zero value is ready to use, and [Stripe],
// [Adyen] and [PayPal] return one for their provider.
type Config struct {
	// Transport sends the requests, each at most once: a repeat or a redirect is
	// stopped. It must pass on the request's context, in which the step's timeout
	// bounds the call. It defaults to a copy of [http.DefaultTransport] that keeps
	// more idle connections.
	Transport http.RoundTripper

	// Refusal returns a code if a 4xx reply says that the request was refused,
	// such as a declined card, and "" otherwise. It is not asked about 401, 408,
	// 409, 423, 424, 425, 429, 499 or a complaint about the key. By default only a
	// reply marked by Oxbow's protocol is a refusal.
	Refusal func(*Reply) (code string)
	// Judge says what a 2xx reply means, as a handler would: nil for done,
	// [saga.Fail] for a decline, [saga.Accepted] for an answer still to come, and
	// any other error for unknown. A 202 that it passes is still only accepted.
	Judge func(*Reply, Role) error
	// Conclusive reports whether a refusal, by Refusal or Judge, speaks for every
	// request sent under its key. In doubt a refusal counts only if it does, if the
	// reply has "Idempotent-Replayed: true", or if the step's probe finds nothing.
	Conclusive func(*Reply) bool

	// Recheck is how often an accepted call is probed, unless the reply has
	// Retry-After. It defaults to 30 seconds.
	Recheck time.Duration
	// AcceptedIsDone is for a service, such as many mail APIs, whose last word
	// is 202. By default the step waits for its probe or for Settle.
	AcceptedIsDone bool
	// ResendAccepted sends an accepted call again after each Recheck. It is for a
	// service that answers a repeat with the first request's progress.
	ResendAccepted bool

	// KeyHeader carries the key. It defaults to Idempotency-Key. A value that the
	// step has set there takes the place of the saga's key.
	KeyHeader string
	// KeyField names a member of the request's JSON body that carries the key too,
	// such as Square's idempotency_key. A value that the step has set is kept.
	KeyField string
	// UUIDKeys sends [saga.Call.UUID] in place of the key.
	UUIDKeys bool
	// MaxKey is the longest key that the service takes, in bytes. A longer one is
	// sent as a UUID, so it must be 36 or more. By default there is no limit.
	MaxKey int
	// QuoteKey sends the key's header in double quotes, as the IETF draft has it.
	// By default it goes bare, as Stripe takes it.
	QuoteKey bool
	// KeyTTL is how long the service remembers a key. It binds every action and
	// undo sent by this client whose own [saga.Step.KeyTTL] is longer.
	KeyTTL time.Duration

	// MaxReply is the largest reply body, in bytes. It defaults to 1 MiB.
	MaxReply int64
	// Propagator writes the trace context. It defaults to W3C Trace Context,
	// which sends no baggage.
	Propagator propagation.TextMapPropagator

	// unlist returns the one object in a list that a probe got, which the provider
	// puts under "data". It returns any other body as it is.
	unlist func(body []byte) ([]byte, error)
}

// Role says which of a step's requests a reply answers. A payment's "cancelled"
// is an action's failure and an undo's success.
type Role string

// The roles of a request.
const (
	RoleAction Role = "action"
	RoleUndo   Role = "undo"
	RoleProbe  Role = "probe"
)

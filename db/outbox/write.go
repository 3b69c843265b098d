package outbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/db/internal/durable"
	"github.com/oxbow/oxbow/internal/schema"
	"github.com/oxbow/oxbow/internal/tracing"
)

const (
	maxName    = 255
	maxHeaders = 8 << 10
	// maxBytes bounds the payloads in one statement, written or read.
	maxBytes = 16 << 20
)

// Event is a fact, a command or a reply for the broker. Its ID, Topic, Key,
// SagaID and StepKey hold up to 255 bytes of printable UTF-8 each.
type Event struct {
	// ID is the same on every delivery, so consumers can drop repeats. It defaults
	// to a new UUID. The outbox does not check that yours is unique.
	ID    string `json:"id"`
	Topic string `json:"topic"`
	// Version is the version of the payload's format. The default is 1.
	Version int `json:"version"`
	// Key groups the events that must arrive in order. It defaults to SagaID, or
	// else to ID.
	Key    string `json:"key"`
	SagaID string `json:"saga_id,omitempty"`
	// StepKey is the key of the call that a command comes from or a reply
	// answers: what Client.Settle takes.
	StepKey string `json:"step_key,omitempty"`
	// Headers hold up to 8 KiB. Write adds the traceparent, tracestate and baggage
	// of its context, unless they are set.
	Headers map[string]string `json:"headers,omitempty"`
	// Payload is delivered byte for byte.
	Payload json.RawMessage `json:"payload"`
	// CreatedAt is set on writing, by the database's clock.
	CreatedAt time.Time `json:"created_at"`
}

// Write adds events to tx, to be published once it commits. If one is refused,
// none is written and tx is still usable. Otherwise tx will commit synchronously,
// even where synchronous_commit is off.
//
// Like an update of a row, it waits for any open transaction that has written
// the same key. To avoid deadlocks, pass a transaction's events in one call.
func (o *Outbox) Write(ctx context.Context, tx pgx.Tx, events ...Event) error {
	if tx == nil {
		return errors.New("outbox: the transaction is nil; pass the one that makes the business change")
	}
	for i := range events {
		if err := events[i].check(o.cfg.MaxPayload); err != nil {
			return fmt.Errorf("outbox: event %d of %d: %w", i+1, len(events), err)
		}
	}
	if err := o.ready(ctx, tx); err != nil {
		return err
	}
	trace := tracing.Of(ctx)
	for len(events) > 0 {
		var c columns
		for len(events) > 0 && c.bytes < maxBytes {
			c.add(events[0].traced(trace))
			events = events[1:]
		}
		_, err := tx.Exec(ctx, schema.Expand(`SELECT {{schema}}.outbox_write($1, $2, $3, $4, $5, $6, $7, $8), `+durable.Insist, o.cfg.Schema),
			pgx.QueryExecModeExec, c.keys, c.ids, c.topics, c.versions, c.sagaIDs, c.stepKeys, c.headers, c.payloads)
		if err != nil {
			o.redial.Notice(o.pool, err)
			return fmt.Errorf("outbox: writing events: %w", err)
		}
	}
	return nil
}

// traced returns e with trace in its headers. A tracestate goes only with its own traceparent.
func (e Event) traced(trace tracing.Context) Event {
	if trace == (tracing.Context{}) {
		return e
	}
	headers := map[string]string{tracing.ParentHeader: trace.Parent, tracing.StateHeader: trace.State, tracing.BaggageHeader: trace.Baggage}
	for name := range e.Headers {
		if delete(headers, strings.ToLower(name)); strings.EqualFold(name, tracing.ParentHeader) {
			delete(headers, tracing.StateHeader)
		}
	}
	maps.DeleteFunc(headers, func(_, value string) bool { return value == "" })
	maps.Copy(headers, e.Headers)
	e.Headers = headers
	return e
}

type columns struct {
	keys, ids, topics, sagaIDs, stepKeys, headers, payloads []string
	versions                                                []int
	bytes                                                   int
}

func (c *columns) add(e Event) {
	if e.ID == "" {
		e.ID = uuid.Must(uuid.NewV7()).String()
	}
	var headers []byte
	if len(e.Headers) > 0 {
		headers, _ = json.Marshal(e.Headers) // cannot fail on strings
	}
	c.keys = append(c.keys, cmp.Or(e.Key, e.SagaID, e.ID))
	c.ids = append(c.ids, e.ID)
	c.topics = append(c.topics, e.Topic)
	c.versions = append(c.versions, cmp.Or(e.Version, 1))
	c.sagaIDs = append(c.sagaIDs, e.SagaID)
	c.stepKeys = append(c.stepKeys, e.StepKey)
	c.headers = append(c.headers, string(headers))
	c.payloads = append(c.payloads, string(e.Payload))
	c.bytes += len(e.Payload) + len(headers)
}

var headerName = regexp.MustCompile(`^[A-Za-z0-9_.-]+$`)

func (e *Event) check(maxPayload int) error {
	for _, field := range [...][2]string{{"ID", e.ID}, {"Topic", e.Topic}, {"Key", e.Key}, {"SagaID", e.SagaID}, {"StepKey", e.StepKey}} {
		if len(field[1]) > maxName || !printable(field[1]) {
			return fmt.Errorf("its %s cannot be used; use up to %d bytes of printable UTF-8", field[0], maxName)
		}
	}
	size := 0
	for name, value := range e.Headers {
		if !headerName.MatchString(name) || !printable(value) {
			return fmt.Errorf("its header %.60q cannot be used; use letters, digits, _, . and - in the name, and printable UTF-8 in the value", name)
		}
		size += len(name) + len(value)
	}
	switch {
	case e.Topic == "":
		return errors.New("it has no Topic; set one")
	case e.Version < 0 || e.Version > math.MaxInt32:
		return fmt.Errorf("its Version is %d; count from 1", e.Version)
	case size > maxHeaders:
		return fmt.Errorf("its headers hold %d bytes, over the limit of %d; move the data to the payload", size, maxHeaders)
	case len(e.Payload) > maxPayload:
		return fmt.Errorf("its payload holds %d bytes, over the limit of %d; send a reference instead, or raise Config.MaxPayload", len(e.Payload), maxPayload)
	case !json.Valid(e.Payload) || !utf8.Valid(e.Payload):
		return errors.New("its payload is not JSON in UTF-8; make it with json.Marshal")
	}
	return nil
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

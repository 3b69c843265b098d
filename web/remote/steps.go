package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/saga"
)

// JSON returns a request whose body is value as JSON.
func JSON[T any](ctx context.Context, method, url string, value T) (*http.Request, error) {
	body, err := payload.EncodeUntyped(value)
	if err != nil {
		return nil, fmt.Errorf("remote: the request cannot be written as JSON: %w", err)
	}
	req, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, withoutURL(err)
	}
	req.Header.Set("Content-Type", "application/json")
	return req, nil
}

// Action turns a request into a step's function, for any service that honours
// idempotency keys. build must give the same request each time. A 2xx reply is
// decoded from JSON as Out, or ignored if Out is struct{}. One with none of Out's
// fields is unknown.
func Action[Out, In any](c *Client, build func(context.Context, saga.Call[In]) (*http.Request, error)) func(context.Context, saga.Call[In]) (Out, error) {
	return func(ctx context.Context, call saga.Call[In]) (none Out, _ error) {
		x, err := sendKeyed(ctx, c, call, func() (*http.Request, error) { return build(ctx, call) })
		if err != nil {
			return none, err
		}
		// Inside UndoByKey, an action's request serves as an undo.
		role := RoleAction
		if _, _, undo := address.SplitKey(call.Key); undo {
			role = RoleUndo
		}
		return result[Out](c, x, role, call.InDoubt)
	}
}

// Compensation turns a request, such as a refund, into a step's undo. It is sent
// under the undo's own key.
func Compensation[In, Out any](c *Client, build func(context.Context, saga.Undo[In, Out]) (*http.Request, error)) func(context.Context, saga.Undo[In, Out]) error {
	return func(ctx context.Context, u saga.Undo[In, Out]) error {
		x, err := sendKeyed(ctx, c, u.Call, func() (*http.Request, error) { return build(ctx, u) })
		if err != nil {
			return err
		}
		return c.classify(x, RoleUndo, u.InDoubt)
	}
}

// Probe turns a request that looks an effect up into a function for
// [saga.Step.Probe]. absent says whether a reply proves that the service has no
// such effect, which a bare 404 from a gateway does not. It is not asked about a
// 202, 3xx or 5xx, or a 4xx about timing or credentials. Any other 2xx reply is
// the step's output, if [Config.Judge] agrees. No idempotency key is sent.
func Probe[Out, In any](c *Client, build func(context.Context, saga.Call[In]) (*http.Request, error), absent func(*Reply) bool) func(context.Context, saga.Call[In]) (*Out, error) {
	return func(ctx context.Context, call saga.Call[In]) (*Out, error) {
		req, err := prepare(ctx, call, func() (*http.Request, error) { return build(ctx, call) })
		if err != nil {
			return nil, unsent(err, true)
		}
		x, err := c.send(ctx, req)
		if err != nil || x.mayBeAbsence() && absent(x.Reply) {
			return nil, err
		}
		return found[Out](c, x)
	}
}

func result[Out any](c *Client, x *exchange, role Role, inDoubt bool) (none Out, _ error) {
	if err := c.classify(x, role, inDoubt); err != nil {
		return none, err
	}
	body := x.Body
	// An output type that describes the list itself gets the list.
	if role == RoleProbe && c.cfg.unlist != nil && !payload.HasList[Out]("data") {
		var err error
		if body, err = c.cfg.unlist(body); err != nil {
			return none, x.failure(err)
		}
	}
	return output[Out](x, body)
}

// found reads a probe's reply, which speaks for the whole key.
func found[Out any](c *Client, x *exchange) (*Out, error) {
	out, err := result[Out](c, x, RoleProbe, false)
	if err != nil {
		return nil, err
	}
	return &out, nil
}

func sendKeyed[In any](ctx context.Context, c *Client, call saga.Call[In], build func() (*http.Request, error)) (*exchange, error) {
	if err := call.CheckKey(c.cfg.KeyTTL); err != nil {
		return nil, err
	}
	prepared := func() (*http.Request, error) { return prepare(ctx, call, build) }
	req, err := prepared()
	if err != nil {
		return nil, unsent(err, call.InDoubt)
	}
	if err := c.addKey(req, call.Key, prepared); err != nil {
		closeBody(req)
		return nil, unsent(err, call.InDoubt)
	}
	return c.send(ctx, req)
}

// prepare returns a copy of the step's request, with the call's headers.
func prepare[In any](ctx context.Context, call saga.Call[In], build func() (*http.Request, error)) (*http.Request, error) {
	req, err := build()
	if err != nil {
		return nil, err
	}
	if req == nil || req.URL == nil {
		return nil, errors.New("remote: the step built no request")
	}
	if req = req.Clone(ctx); req.Header == nil {
		req.Header = http.Header{}
	}
	stamp(req, call)
	return req, nil
}

// unsent classes a failure to build a request. It may be a refusal only if nothing
// is in doubt: a request that was not sent says nothing of one that was.
func unsent(err error, inDoubt bool) error {
	err = withoutURL(err)
	if outcome := saga.AnswerOf(err).Outcome; outcome == saga.OutcomeUnknown || outcome == saga.OutcomeFailed && inDoubt {
		return saga.NoEffect(err)
	}
	return err
}

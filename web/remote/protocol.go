package remote

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/oxbow/oxbow/saga"
)

// Compensatable is a step on a service that follows Oxbow's protocol, as a
// [Server] does. Its probe and its undo, by key too, go to the action's URL plus
// /probe and /undo, with the same headers. Its key never expires, and is
// always the saga's own, in Idempotency-Key.
func Compensatable[Out, In any](c *Client, name string, build func(context.Context, saga.Call[In]) (*http.Request, error)) *saga.Step[In, Out] {
	byKey := func(ctx context.Context, call saga.Call[In], forwardKey string) error {
		undoKey := call.Key
		call.Key = forwardKey
		x, err := ask(ctx, c, build, call, undoPath, undoKey)
		if err != nil {
			return err
		}
		return c.byProtocol(x)
	}
	undo := func(ctx context.Context, u saga.Undo[In, Out]) error { return byKey(ctx, u.Call, u.ForwardKey) }
	return probed(c, build, saga.Compensatable(name, action[Out](c, build, false), undo).UndoByKey(byKey))
}

// Pivot is the point of no return, on a service that follows Oxbow's protocol.
func Pivot[Out, In any](c *Client, name string, build func(context.Context, saga.Call[In]) (*http.Request, error)) *saga.Step[In, Out] {
	return probed(c, build, saga.Pivot(name, action[Out](c, build, false)))
}

// Retriable is a step after the pivot, on a service that follows Oxbow's
// protocol. It asks the service not to store a refusal.
func Retriable[Out, In any](c *Client, name string, build func(context.Context, saga.Call[In]) (*http.Request, error)) *saga.Step[In, Out] {
	return probed(c, build, saga.Retriable(name, action[Out](c, build, true)))
}

func action[Out, In any](c *Client, build func(context.Context, saga.Call[In]) (*http.Request, error), mustSucceed bool) func(context.Context, saga.Call[In]) (Out, error) {
	return func(ctx context.Context, call saga.Call[In]) (none Out, _ error) {
		req, err := prepare(ctx, call, func() (*http.Request, error) { return build(ctx, call) })
		if err != nil {
			return none, unsent(err, call.InDoubt)
		}
		req.Header.Set(headerKey, c.quoted(call.Key))
		if mustSucceed {
			req.Header.Set(headerMustSucceed, "true")
		}
		x, err := c.send(ctx, req)
		if err != nil {
			return none, err
		}
		return result[Out](c, x, RoleAction, call.InDoubt)
	}
}

func probed[Out, In any](c *Client, build func(context.Context, saga.Call[In]) (*http.Request, error), step *saga.Step[In, Out]) *saga.Step[In, Out] {
	return step.KeyTTL(saga.Forever).Probe(func(ctx context.Context, call saga.Call[In]) (*Out, error) {
		x, err := ask(ctx, c, build, call, probePath, "")
		if err != nil || x.Header.Get(headerOutcome) == wireNothing {
			return nil, err
		}
		return found[Out](c, x)
	})
}

// ask sends a request about the action that call names, under key if it has one.
func ask[In any](ctx context.Context, c *Client, build func(context.Context, saga.Call[In]) (*http.Request, error), call saga.Call[In], suffix, key string) (*exchange, error) {
	req, err := prepare(ctx, call, func() (*http.Request, error) { return build(ctx, call) })
	if err != nil {
		return nil, unsent(err, true)
	}
	req = beside(req, suffix)
	req.Header.Set(headerActionKey, call.Key)
	if key != "" {
		req.Header.Set(headerKey, c.quoted(key))
	}
	x, err := c.send(ctx, req)
	if err == nil && x.successful() && x.Header.Get(headerOutcome) == "" {
		// A catch-all route must not pass for an undo that worked.
		return nil, x.failure(errors.New("the reply to " + suffix + " has no Oxbow-Outcome header: the service does not follow Oxbow's protocol, or a proxy drops the header"))
	}
	return x, err
}

// beside returns a POST without a body, to the action's URL plus suffix.
func beside(action *http.Request, suffix string) *http.Request {
	closeBody(action)
	u := *action.URL
	u.RawPath = strings.TrimSuffix(u.EscapedPath(), "/") + suffix
	u.Path = strings.TrimSuffix(u.Path, "/") + suffix
	req := &http.Request{Method: http.MethodPost, URL: &u, Host: action.Host, Header: action.Header.Clone()}
	req.Header.Del(headerKey)
	req.Header.Del("Content-Type")
	req.Header.Del("Content-Encoding")
	return req
}

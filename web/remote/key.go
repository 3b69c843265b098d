package remote

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/oxbow/oxbow/internal/address"
	"github.com/oxbow/oxbow/saga"
)

const uuidLength = 36

// stamp adds what every request of a call carries.
func stamp[In any](req *http.Request, call saga.Call[In]) {
	req.Header.Set(headerSagaID, call.SagaID)
	req.Header.Set(headerFirstSent, call.FirstSent.UTC().Format(time.RFC3339Nano))
}

// addKey puts key, or the one that the step chose, where the service wants it.
// again builds the request anew.
func (c *Client) addKey(req *http.Request, key string, again func() (*http.Request, error)) error {
	own, members, err := c.ownKey(req)
	if err != nil {
		return err
	}
	if own != "" && own != key && own != address.UUID(key) {
		if err := c.checkStable(own, again); err != nil {
			return err
		}
	}
	switch {
	case own != "":
		key = own
	case c.cfg.UUIDKeys:
		key = address.UUID(key)
	}
	// Judging each key alone changes none that the service can have accepted.
	if c.cfg.MaxKey > 0 && len(key) > c.cfg.MaxKey {
		key = address.UUID(key)
	}
	req.Header.Set(c.cfg.KeyHeader, c.quoted(key))
	if members == nil {
		return nil
	}
	members[c.cfg.KeyField], _ = json.Marshal(key) // strings always encode
	body, err := json.Marshal(members)
	setBody(req, body)
	return err
}

func (c *Client) quoted(key string) string {
	if c.cfg.QuoteKey && !strings.HasPrefix(key, `"`) {
		return `"` + key + `"` // a saga's keys need no escaping
	}
	return key
}

// ownKey returns the key that the step put in req, if any, and the members of a
// body that is to carry the key.
func (c *Client) ownKey(req *http.Request) (own string, members map[string]json.RawMessage, _ error) {
	for name, values := range req.Header {
		if strings.EqualFold(name, c.cfg.KeyHeader) && len(values) > 0 {
			own = values[0]
			delete(req.Header, name) // it may be spelled in another case
		}
	}
	if c.cfg.KeyField == "" || req.Body == nil || req.Body == http.NoBody {
		return own, nil, nil
	}
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return "", nil, fmt.Errorf("remote: reading the request's body: %w", err)
	}
	if json.Unmarshal(body, &members) != nil || members == nil {
		return "", nil, errors.New("remote: Config.KeyField is set, so the request's body must be a JSON object")
	}
	var inBody string
	if raw, set := members[c.cfg.KeyField]; set && json.Unmarshal(raw, &inBody) != nil {
		return "", nil, fmt.Errorf("remote: the request's %s must be a string, or be left out", c.cfg.KeyField)
	}
	if inBody != "" {
		own = inBody
	}
	return own, members, nil
}

// checkStable catches a key drawn at random, under which each retry would act anew.
func (c *Client) checkStable(own string, again func() (*http.Request, error)) error {
	req, err := again()
	if err != nil {
		return err
	}
	defer closeBody(req)
	second, _, err := c.ownKey(req)
	if err == nil && second != own {
		return errors.New("remote: the step sets a new idempotency key each time, so a retry would act twice: set none, or use Call.UUID")
	}
	return err
}

func setBody(req *http.Request, body []byte) {
	closeBody(req)
	req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
}

func closeBody(req *http.Request) {
	if req.Body != nil {
		_ = req.Body.Close()
	}
}

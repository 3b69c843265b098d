// Package webhook sends alerts to a pager, a chat channel or an endpoint of your
// own. Give [Sender.Send] to jobs.Config.OnAlert.
package webhook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/oxbow/oxbow/internal/usercode"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/jobs/internal/alerts"
	"github.com/oxbow/oxbow/saga"
)

// Format is what a receiver expects.
type Format string

// The formats.
const (
	// JSON posts a signed [Event]. Use it to open and close tickets.
	JSON Format = "json"
	// PagerDuty triggers and resolves an alert through the Events API v2.
	PagerDuty Format = "pagerduty"
	// Slack posts a message to an incoming webhook.
	Slack Format = "slack"
)

// Target is one receiver.
type Target struct {
	// Format defaults to [JSON].
	Format Format
	// URL is required, except that for PagerDuty it defaults to
	// https://events.pagerduty.com/v2/enqueue.
	URL string
	// Secret signs each request, for [Verify]. JSON requires one, of 16 bytes or more.
	Secret string
	// RoutingKey is the integration key, which PagerDuty requires.
	RoutingKey string
	// Kinds limits what is sent here. It defaults to all.
	Kinds []jobs.AlertKind
	// Client defaults to one with http.DefaultTransport. Redirects are never followed.
	Client *http.Client
}

const (
	// timeout leaves a slow target's neighbours inside the time that a hook has.
	timeout   = 15 * time.Second
	minSecret = 16
	// remembered bounds the partly delivered alerts that a sender keeps track of.
	remembered = 10_000
)

// Sender posts each alert to all of its targets. It is safe for concurrent use.
type Sender struct {
	targets []Target

	mu sync.Mutex
	// taken holds which targets have accepted an alert that another refused.
	taken map[sending][]bool
}

type sending struct {
	key     string
	count   int
	cleared bool
}

// New checks the targets and reports every mistake. It sends nothing.
func New(targets ...Target) (*Sender, error) {
	if len(targets) == 0 {
		return nil, errors.New("webhook: no targets; pass at least one")
	}
	s := &Sender{targets: slices.Clone(targets), taken: map[sending][]bool{}}
	var mistakes []error
	for i := range s.targets {
		for _, problem := range s.targets[i].prepare() {
			mistakes = append(mistakes, fmt.Errorf("webhook: target %d: %s", i+1, problem))
		}
	}
	if err := errors.Join(mistakes...); err != nil {
		return nil, err
	}
	return s, nil
}

// prepare fills in the defaults and returns what is wrong, quoting no secret.
func (t *Target) prepare() (problems []string) {
	need := func(ok bool, problem string) {
		if !ok {
			problems = append(problems, problem)
		}
	}
	// Values read from a file often end in a line break.
	t.URL, t.RoutingKey, t.Secret = strings.TrimSpace(t.URL), strings.TrimSpace(t.RoutingKey), strings.TrimSpace(t.Secret)
	if t.Format = cmp.Or(t.Format, JSON); t.Format == PagerDuty {
		t.URL = cmp.Or(t.URL, pagerDutyURL)
	}
	u, err := url.Parse(t.URL)
	need(err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != "", "URL must begin with https:// or http:// and name a host")
	need(t.Format == JSON || t.Format == PagerDuty || t.Format == Slack, "Format must be webhook.JSON, PagerDuty or Slack")
	need(len(t.Secret) >= minSecret || t.Secret == "" && t.Format != JSON, "Secret must have 16 bytes or more; make one with `openssl rand -hex 32`")
	need(t.Format != PagerDuty || len(t.RoutingKey) == routingKeySize, "RoutingKey must be the 32-character key of an Events API v2 integration")
	need(t.Format == PagerDuty || t.RoutingKey == "", "RoutingKey is for PagerDuty; set Format to webhook.PagerDuty")
	for _, kind := range t.Kinds {
		need(severities[kind] != "", fmt.Sprintf("Kinds holds %.40q, which is not a kind of alert", kind))
	}
	client := *cmp.Or(t.Client, &http.Client{})
	// A redirect would turn the POST into a GET, or hand its secrets to another host.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	t.Client = &client
	return problems
}

// Send posts alert to every target at once, and fails if any does. When it is
// called again, it leaves out the targets that it knows to have accepted. As
// Config.OnAlert, a target that is down keeps neither raise nor clear from the rest.
// Its errors name a target by number and host, and hold none of its secrets.
func (s *Sender) Send(ctx context.Context, alert jobs.Alert) error {
	this := sending{alert.Key, alert.Count, alert.Cleared()}
	taken := make([]bool, len(s.targets))
	s.mu.Lock()
	copy(taken, s.taken[this])
	delete(s.taken, this)
	s.mu.Unlock()

	errs := make([]error, len(s.targets))
	var posts sync.WaitGroup
	for i, t := range s.targets {
		if taken[i] || len(t.Kinds) > 0 && !slices.Contains(t.Kinds, alert.Kind) {
			continue
		}
		posts.Go(func() {
			// Target.Client is the user's code, and nobody else watches this goroutine.
			err := errors.New("its HTTP client ended its goroutine")
			defer func() {
				if p := recover(); p != nil {
					err = errors.New("panic: " + t.hide(usercode.Text(p)))
				}
				if taken[i] = err == nil; err != nil {
					errs[i] = fmt.Errorf("webhook: target %d (%s): %w", i+1, t.Format, err)
				}
			}()
			err = t.post(ctx, alert)
		})
	}
	posts.Wait()
	err := errors.Join(errs...)
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		if len(s.taken) >= remembered {
			clear(s.taken)
		}
		s.taken[this] = taken
		if slices.Contains(taken, true) {
			return fmt.Errorf("%w; %w", err, alerts.ErrPartly)
		}
	}
	return err
}

func (t Target) post(ctx context.Context, alert jobs.Alert) error {
	body, err := t.encode(alert)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, t.URL, bytes.NewReader(body))
	if err != nil {
		return errors.New("the URL cannot be used")
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "oxbow")
	if t.Secret != "" {
		req.Header.Set(SignatureHeader, signatureHeader(t.Secret, time.Now(), body))
	}
	res, err := t.Client.Do(req)
	if err != nil {
		// The cause is not wrapped, since it holds the URL.
		return errors.New(req.URL.Host + ": " + t.hide(usercode.Error(err).Error()))
	}
	defer res.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(res.Body, 64<<10)) // the status is the answer
	if res.StatusCode/100 == 2 {
		return nil
	}
	err = fmt.Errorf("%s answered %d: %.200q", req.URL.Host, res.StatusCode, t.hide(string(reply)))
	if seconds, parseErr := strconv.ParseUint(res.Header.Get("Retry-After"), 10, 31); parseErr == nil {
		return saga.RetryAfter(err, time.Duration(seconds)*time.Second)
	}
	return err
}

func (t Target) encode(alert jobs.Alert) ([]byte, error) {
	switch t.Format {
	case PagerDuty:
		return json.Marshal(pagerDutyEventOf(alert, t.RoutingKey))
	case Slack:
		return json.Marshal(slackMessageOf(alert))
	default:
		return json.Marshal(eventOf(alert))
	}
}

// hide takes the target's secrets out of text that may echo the request. Any
// part of the URL but its host may be one, in either spelling.
func (t Target) hide(text string) string {
	secrets := []string{t.Secret, t.RoutingKey}
	if u, err := url.Parse(t.URL); err == nil {
		password, _ := u.User.Password()
		secrets = append(secrets, u.User.Username(), password)
		for _, part := range []string{u.User.String(), u.EscapedPath(), u.Path, u.RawQuery, u.Fragment} {
			secrets = append(secrets, strings.FieldsFunc(part, func(r rune) bool { return strings.ContainsRune("/&=:", r) })...)
		}
		for _, values := range u.Query() {
			secrets = append(secrets, values...)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		if len(secret) >= 3 { // a shorter one would match anything
			pairs = append(pairs, secret, "[hidden]")
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

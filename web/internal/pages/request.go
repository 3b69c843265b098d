package pages

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
	"github.com/oxbow/oxbow/web/internal/ui"
)

type request struct {
	*site
	http echo.Context
	view *ui.View
	ctx  context.Context
	// status is set by a page that is shown although its filter was wrong.
	status int
	queue  *jobs.Queue
}

// An action carries out a form and returns the address to go to next.
type action func(*request) (next string, err error)

// A mistake is a refusal in words for the operator.
type mistake string

func (m mistake) Error() string { return string(m) }

const garbled mistake = "The form arrived incomplete. Reload the page and try again."

func (r *request) act(does map[string]action, show page) error {
	next, err := r.dispatch(does)
	switch {
	case err == nil && next == "": // it has drawn a page of its own
		return nil
	case err == nil:
		return r.redirect(next)
	}
	status, why := explain(err)
	if status >= http.StatusInternalServerError || status == http.StatusRequestEntityTooLarge {
		return err
	}
	r.view.Refused = &ui.Refusal{Why: why, Typed: r.http.Request().PostForm, Unconfirmed: errors.Is(err, jobs.ErrEmptyOutput)}
	if r.view.Refused.About, err = r.subject(r.exact("saga"), r.exact("step")); err != nil {
		return err
	}
	return r.show(status, show)
}

func (r *request) dispatch(does map[string]action) (string, error) {
	var tooBig *http.MaxBytesError
	if err := r.http.Request().ParseForm(); errors.As(err, &tooBig) {
		return "", err
	} else if do := does[r.word("do")]; err == nil && do != nil {
		return do(r)
	}
	return "", garbled
}

func (r *request) redirect(to string) error { return r.http.Redirect(http.StatusSeeOther, to) }

// tidy drops what keyboards and clipboards add to text.
func tidy(text string) string {
	return console.Trim(strings.ReplaceAll(text, "\r\n", "\n"))
}

// exact returns a form's field as it was sent: an identifier that the page put there.
func (r *request) exact(name string) string { return r.http.Request().PostForm.Get(name) }

// field returns a form's field that a person typed.
func (r *request) field(name string) string { return tidy(r.exact(name)) }

// word returns a form's field whose letter case means nothing.
func (r *request) word(name string) string { return strings.ToLower(r.field(name)) }

func (r *request) number(name string) (int64, error) {
	n, err := strconv.ParseInt(r.field(name), 10, 64)
	if err != nil {
		return 0, garbled
	}
	return n, nil
}

// reasoned refuses a form that gives no reason.
func reasoned(do func(r *request, reason string) (string, error)) action {
	return func(r *request) (string, error) {
		reason := r.field("reason")
		if reason == "" {
			return "", mistake("Give a reason, so that the next person knows why.")
		}
		return do(r, reason)
	}
}

// param returns a parameter of the address.
func (r *request) param(name string) string { return tidy(r.view.Query.Get(name)) }

// position returns a parameter that says where a list goes on, or 0.
func (r *request) position(name string) int {
	n, err := strconv.Atoi(r.param(name))
	if err != nil {
		return 0
	}
	return max(n, 0)
}

// paging returns the part of a list that the address asks for.
func (r *request) paging(size int) jobs.Paging {
	return jobs.Paging{Cursor: r.param("cursor"), Limit: size}
}

// listed returns a page of a list. If the filter was wrong, that is said above an
// empty one, so that the filter can be put right where it was typed.
func listed[T any](r *request, filterErr error, list func() (*jobs.Page[T], error)) (page *jobs.Page[T], err error) {
	if err = filterErr; err == nil {
		page, err = list()
	}
	if !errors.Is(err, jobs.ErrInvalid) {
		return page, err
	}
	r.status, r.view.Done = http.StatusBadRequest, &ui.Notice{Tone: ui.Danger, Text: sentence(err)}
	return nil, nil
}

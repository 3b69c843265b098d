package console

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/oxbow/oxbow/jobs"
)

// The names that each parser reads. It leaves others alone.
var (
	FilterNames      = []string{"q", "name", "version", "status", "step", "code", "from", "to", "retrying", "overdue"}
	AuditFilterNames = []string{"saga", "actor", "via", "action", "from", "to"}
	PagingNames      = []string{"cursor", "limit"}
)

// form reads named values and gathers every mistake.
type form struct {
	values   url.Values
	now      time.Time
	mistakes []error
}

func field[T any](f *form, name string, parse func(string) (T, error)) T {
	return fieldUnless(f, name, func(text string) bool { return Trim(text) == "" }, parse)
}

// exact reads a ref or a code, in which every space counts.
func (f *form) exact(name string) string {
	return fieldUnless(f, name, func(text string) bool { return text == "" }, func(text string) (string, error) { return text, nil })
}

func fieldUnless[T any](f *form, name string, unset func(string) bool, parse func(string) (T, error)) (value T) {
	given := slices.Compact(slices.DeleteFunc(slices.Clone(f.values[name]), unset))
	var err error
	if len(given) > 1 {
		err = invalid("it is given more than once; keep one")
	} else if len(given) == 1 {
		value, err = parse(given[0])
	}
	if err != nil {
		f.mistakes = append(f.mistakes, fmt.Errorf("%s: %w", name, err))
	}
	return value
}

// narrowing refuses a value that reads as a condition and is none, such as retrying=false.
func narrowing[T comparable](parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		var unset T
		value, err := parse(text)
		if err == nil && value == unset {
			err = invalid("%.40q would match any saga, and leave none out; drop it if you mean that", text)
		}
		return value, err
	}
}

func (f *form) text(name string) string {
	return field(f, name, func(text string) (string, error) { return Trim(text), nil })
}

func (f *form) timeRange() (from, to time.Time) {
	return field(f, "from", narrowing(func(text string) (time.Time, error) { return ParseTime(text, f.now) })),
		field(f, "to", narrowing(func(text string) (time.Time, error) { return parseEnd(text, f.now) }))
}

// ParseFilter reads a filter from a URL's query, or from flags of the same
// names. With an error it still returns the fields that it could read.
func ParseFilter(values url.Values, now time.Time) (jobs.Filter, error) {
	f := &form{values: values, now: now}
	filter := jobs.Filter{
		Search: f.exact("q"), Name: f.text("name"), Version: field(f, "version", narrowing(ParseVersion)),
		Status: field(f, "status", ParseStatus), Step: f.text("step"), Code: f.exact("code"),
		Retrying: field(f, "retrying", narrowing(ParseBool)), Overdue: field(f, "overdue", narrowing(ParseBool)),
	}
	filter.From, filter.To = f.timeRange()
	return filter, errors.Join(f.mistakes...)
}

// FilterValues writes a filter as ParseFilter reads it, for a URL to share.
func FilterValues(f jobs.Filter) url.Values {
	values := url.Values{}
	set := func(given bool, name, value string) {
		if given {
			values.Set(name, value)
		}
	}
	for name, text := range map[string]string{"q": f.Search, "name": f.Name, "status": string(f.Status), "step": f.Step, "code": f.Code} {
		set(text != "", name, text)
	}
	set(f.Version != 0, "version", strconv.Itoa(f.Version))
	set(!f.From.IsZero(), "from", f.From.UTC().Format(time.RFC3339Nano))
	set(!f.To.IsZero(), "to", f.To.UTC().Format(time.RFC3339Nano))
	set(f.Retrying, "retrying", "true")
	set(f.Overdue, "overdue", "true")
	return values
}

// ParseAuditFilter is ParseFilter for the audit log.
func ParseAuditFilter(values url.Values, now time.Time) (jobs.AuditFilter, error) {
	f := &form{values: values, now: now}
	filter := jobs.AuditFilter{SagaID: field(f, "saga", ParseID), Actor: f.text("actor"), Via: f.text("via"), Action: f.text("action")}
	filter.From, filter.To = f.timeRange()
	return filter, errors.Join(f.mistakes...)
}

// ParsePaging reads cursor and limit. The client judges both.
func ParsePaging(values url.Values) (jobs.Paging, error) {
	f := &form{values: values}
	paging := jobs.Paging{Cursor: unquote(f.text("cursor")), Limit: int(min(field(f, "limit", ParseNumber), 1<<30))}
	return paging, errors.Join(f.mistakes...)
}

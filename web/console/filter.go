package console

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/oxbow/oxbow/internal/filter"
	"github.com/oxbow/oxbow/saga"

	"github.com/oxbow/oxbow/jobs"
)

// The names that each parser reads. It leaves others alone.
var (
	FilterNames      = filter.Sagas.Names()
	AuditFilterNames = filter.Audit.Names()
	PagingNames      = []string{"cursor", "limit"}
)

// form reads named values and gathers every mistake.
type form struct {
	values   url.Values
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

// read fills in each filter of set, by its kind.
func read[F any](set filter.Set[F], values url.Values, now time.Time) (parsed F, _ error) {
	f := &form{values: values}
	for _, one := range set {
		switch name, into := one.Name, one.In(&parsed); one.Kind {
		case filter.Text:
			*into.(*string) = f.text(name)
		case filter.Exact, filter.Search:
			*into.(*string) = f.exact(name)
		case filter.Word:
			*into.(*string) = snakeCase(f.text(name))
		case filter.SagaID:
			*into.(*string) = field(f, name, ParseID)
		case filter.Version:
			*into.(*int) = field(f, name, narrowing(ParseVersion))
		case filter.Status:
			*into.(*saga.Status) = field(f, name, ParseStatus)
		case filter.Start:
			*into.(*time.Time) = field(f, name, narrowing(func(text string) (time.Time, error) { return ParseTime(text, now) }))
		case filter.End:
			*into.(*time.Time) = field(f, name, narrowing(func(text string) (time.Time, error) { return parseEnd(text, now) }))
		case filter.Flag:
			*into.(*bool) = field(f, name, narrowing(ParseBool))
		}
	}
	return parsed, errors.Join(f.mistakes...)
}

// ParseFilter reads a filter from a URL's query, or from flags of the same
// names. With an error it still returns the fields that it could read.
func ParseFilter(values url.Values, now time.Time) (jobs.Filter, error) {
	return read(filter.Sagas, values, now)
}

// FilterValues writes a filter as ParseFilter reads it, for a URL to share.
func FilterValues(f jobs.Filter) url.Values {
	values := url.Values{}
	for _, one := range filter.Sagas {
		value, set := one.Value(f)
		if at, ok := value.(time.Time); ok {
			value = at.UTC().Format(time.RFC3339Nano)
		}
		if set {
			values.Set(one.Name, fmt.Sprint(value))
		}
	}
	return values
}

// ParseAuditFilter is ParseFilter for the audit log.
func ParseAuditFilter(values url.Values, now time.Time) (jobs.AuditFilter, error) {
	return read(filter.Audit, values, now)
}

// ParsePaging reads cursor and limit. The client judges both.
func ParsePaging(values url.Values) (jobs.Paging, error) {
	f := &form{values: values}
	paging := jobs.Paging{Cursor: unquote(f.text("cursor")), Limit: int(min(field(f, "limit", ParseNumber), 1<<30))}
	return paging, errors.Join(f.mistakes...)
}

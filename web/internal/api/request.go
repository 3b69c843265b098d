package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/console"
)

// onlyQuery refuses other parameters, since a misspelt filter would match everything.
func onlyQuery(names []string) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			query, err := url.ParseQuery(c.QueryString())
			if err != nil {
				return fmt.Errorf("%w: the query cannot be read (%w); percent-encode its values", errMalformed, err)
			}
			if err := onlyNames(query, names); err != nil {
				return err
			}
			return next(c)
		}
	}
}

func onlyNames(values url.Values, names []string) error {
	for name := range values {
		if !slices.Contains(names, name) {
			return fmt.Errorf("%w: %.40q is not a parameter here; there are: %s", errMalformed, name, cmp.Or(strings.Join(names, ", "), "none"))
		}
	}
	return nil
}

func (s *server) limitBody(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Request().Body = http.MaxBytesReader(c.Response().Writer, c.Request().Body, s.MaxBodyBytes)
		return next(c)
	}
}

// withBody hands on a request's body, which must be one JSON object with no
// field that Body lacks, and none twice.
func withBody[Body any](handle func(echo.Context, Body) error) echo.HandlerFunc {
	return func(c echo.Context) error {
		if kind, _, _ := mime.ParseMediaType(c.Request().Header.Get(echo.HeaderContentType)); kind != echo.MIMEApplicationJSON {
			return fmt.Errorf("%w: send the body with Content-Type: application/json", errMediaType)
		}
		data, err := io.ReadAll(c.Request().Body)
		if err != nil {
			return err
		}
		var body Body
		if err := decode(data, &body); err != nil {
			return fmt.Errorf("%w: %w", errMalformed, err)
		}
		return handle(c, body)
	}
}

func decode[Body any](data []byte, body *Body) error {
	object, err := console.ParseJSON(data)
	if err != nil {
		return err
	}
	if !bytes.HasPrefix(object, []byte("{")) {
		return errors.New("the body must be a JSON object")
	}
	decoder := json.NewDecoder(bytes.NewReader(object))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(body)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the field %s cannot be a JSON %s", wrong.Field, wrong.Value)
	}
	return cmp.Or(err, console.RepeatedField(object))
}

func required(name string, given bool) error {
	if given {
		return nil
	}
	return fmt.Errorf("%w: the field %s is required", jobs.ErrInvalid, name)
}

func ctxOf(c echo.Context) context.Context { return c.Request().Context() }

// sagaID is the path's saga. The client refuses one that is no ID, such as a key, which may be another saga's ref.
func sagaID(c echo.Context) string { return c.Param("id") }

// number is the path's number, or 0, which names nothing.
func number(c echo.Context) int64 {
	n, _ := console.ParseNumber(c.Param("number"))
	return n
}

// reply returns a function that sends a call's result.
func reply[T any](result T, err error) func(echo.Context) error {
	return func(c echo.Context) error {
		if err != nil {
			return err
		}
		return c.JSON(http.StatusOK, result)
	}
}

func done(c echo.Context, err error) error {
	if err != nil {
		return err
	}
	return c.NoContent(http.StatusNoContent)
}

// paged replies with the page that the query asks for.
func paged[T any](c echo.Context, read func(jobs.Paging) (*jobs.Page[T], error)) error {
	paging, err := console.ParsePaging(c.QueryParams())
	if err != nil {
		return err
	}
	return reply(read(paging))(c)
}

// numbered is paged for a list that goes on from an item's number.
func numbered[T any](c echo.Context, numberOf func(T) int64, read func(after int64, limit int) ([]T, error)) error {
	return paged(c, func(p jobs.Paging) (*jobs.Page[T], error) {
		after, err := console.ParseNumber(p.Cursor)
		if err != nil {
			return nil, fmt.Errorf("cursor: %w", err)
		}
		limit := cmp.Or(p.Limit, 50)
		if limit > 500 {
			return nil, fmt.Errorf("%w: a page holds 1 to 500 items, not %d; follow next for more", jobs.ErrLimit, limit)
		}
		items, err := read(after, limit)
		page := &jobs.Page[T]{Items: append([]T{}, items...)}
		if len(items) == limit {
			page.Next = fmt.Sprint(numberOf(items[limit-1]))
		}
		return page, err
	})
}

// listOf serves a list that is short enough to be one page.
func listOf[T any](read func(context.Context) ([]T, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		items, err := read(ctxOf(c))
		return reply(jobs.Page[T]{Items: append([]T{}, items...)}, err)(c)
	}
}

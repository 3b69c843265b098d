package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

func (s *server) queue(c echo.Context) error { return reply(s.client.Queue(ctxOf(c)))(c) }

// groupOrFilter reads a choice of sagas that is given one way or the other.
func groupOrFilter(group string, values url.Values) (jobs.Filter, error) {
	filter, err := console.ParseFilter(values, time.Now())
	switch {
	case err != nil || group == "":
		return filter, err
	case filter != jobs.Filter{}:
		return filter, fmt.Errorf("%w: give a group or a filter, not both", jobs.ErrInvalid)
	}
	return jobs.GroupFilter(group)
}

func (s *server) queueEntries(c echo.Context) error {
	filter, err := groupOrFilter(c.QueryParam("group"), c.QueryParams())
	if err != nil {
		return err
	}
	if !filter.Overdue {
		filter.Status = cmp.Or(filter.Status, saga.Stuck)
	}
	return paged(c, func(p jobs.Paging) (*jobs.Page[told], error) {
		entries, err := s.client.QueueEntries(ctxOf(c), filter, p)
		if err != nil {
			return nil, err
		}
		page := &jobs.Page[told]{Items: make([]told, len(entries.Items)), Next: entries.Next, SearchedTo: entries.SearchedTo}
		for i, entry := range entries.Items {
			page.Items[i] = tell(entry.Story, entry.Remarks)
		}
		return page, nil
	})
}

func (s *server) addNote(c echo.Context, body NewNote) error {
	return done(c, s.client.AddNote(ctxOf(c), body.Subject, body.Text))
}

func (s *server) assign(c echo.Context, body Owner) error {
	if err := required("owner", body.Owner != nil); err != nil {
		return err
	}
	return done(c, s.client.Assign(ctxOf(c), body.Subject, *body.Owner))
}

func (body BulkRequest) filter() (*jobs.Filter, error) {
	if body.Filter == nil && body.Group == "" {
		return nil, nil
	}
	values := url.Values{}
	for name, value := range body.Filter {
		text := string(value)
		if value[0] == '"' {
			if err := json.Unmarshal(value, (*console.Exact)(&text)); err != nil {
				return nil, fmt.Errorf("%w: %w", jobs.ErrInvalid, err)
			}
		}
		// An unset variable in a script must not widen the action.
		if text == "" || name != "q" && console.Trim(text) == "" || value[0] == 'n' || value[0] == '{' || value[0] == '[' {
			return nil, fmt.Errorf("%w: the filter's %.40q must be one value, and not empty; leave it out to match any", jobs.ErrInvalid, name)
		}
		values.Set(name, text)
	}
	filter, err := groupOrFilter(body.Group, values)
	return &filter, cmp.Or(onlyNames(values, console.FilterNames), err)
}

func (s *server) previewBulk(c echo.Context, body BulkRequest) error {
	action, actionErr := console.ParseBulkAction(body.Action)
	filter, err := body.filter()
	if err = cmp.Or(actionErr, err); err != nil {
		return err
	}
	return reply(s.client.PreviewBulk(ctxOf(c), jobs.BulkRequest{Action: action, Sagas: body.Sagas, Filter: filter}))(c)
}

func (s *server) startBulk(c echo.Context, body BulkStart) error {
	start := jobs.BulkStart{Reason: body.Reason, Rate: body.Rate, Output: body.Output, AllowEmpty: body.AllowEmpty}
	return reply(s.client.StartBulk(ctxOf(c), number(c), start))(c)
}

func (s *server) stopBulk(c echo.Context, body Reason) error {
	return reply(s.client.StopBulk(ctxOf(c), number(c), body.Reason))(c)
}

func (s *server) bulk(c echo.Context) error { return reply(s.client.Bulk(ctxOf(c), number(c)))(c) }

func (s *server) bulks(c echo.Context) error {
	return paged(c, func(p jobs.Paging) (*jobs.Page[jobs.Bulk], error) { return s.client.Bulks(ctxOf(c), p) })
}

func (s *server) bulkItems(c echo.Context) error {
	result, err := console.OneOf("result", c.QueryParam("result"), jobs.BulkResults())
	if err != nil {
		return err
	}
	return paged(c, func(p jobs.Paging) (*jobs.Page[jobs.BulkItem], error) {
		return s.client.BulkItems(ctxOf(c), number(c), result, p)
	})
}

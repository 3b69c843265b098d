package input

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

const (
	batchLines = 1000
	batchBytes = 4 << 20
	// linger is how long lines from a slow pipe wait for company.
	linger = 200 * time.Millisecond
	form   = `each line must be one object such as {"ref": "order-1", "input": {...}}, with name, version, start_at, tenant and priority if wanted`
)

// LineError says which line of a file was refused. Those before it were taken.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// Requests is a JSON Lines stream of sagas to start.
type Requests struct {
	From io.Reader
	// Defaults gives the name, version, start, tenant and priority of lines that have none.
	Defaults saga.Request
	// MaxLine is in bytes.
	MaxLine int
}

type line struct {
	number  int
	request saga.Request
	err     error
}

// Feed hands the requests to enqueue in batches of bounded size, up to the first
// bad line. enqueue takes a whole batch or none, as Client.EnqueueMany does.
func (r Requests) Feed(ctx context.Context, enqueue func([]saga.Request) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines := make(chan line)
	go r.read(ctx, lines)

	for {
		requests, numbers, end := gather(ctx, lines)
		for len(requests) > 0 {
			err := enqueue(requests)
			if err == nil {
				break
			}
			refused, ok := errors.AsType[*jobs.RequestError](err)
			if !ok {
				return err
			}
			requests, end = requests[:refused.Index], &LineError{numbers[refused.Index], refused.Err}
		}
		if errors.Is(end, io.EOF) {
			return ctx.Err()
		} else if end != nil {
			return end
		}
	}
}

// gather returns the next batch and, if no other will follow, why.
func gather(ctx context.Context, lines <-chan line) (requests []saga.Request, numbers []int, end error) {
	late := time.After(linger)
	for size := 0; len(requests) < batchLines && size < batchBytes; {
		select {
		case <-ctx.Done():
			return nil, nil, ctx.Err()
		case <-late:
			return requests, numbers, nil
		case next, more := <-lines:
			if !more {
				return requests, numbers, io.EOF
			} else if next.err != nil {
				return requests, numbers, &LineError{next.number, next.err}
			}
			requests, numbers, size = append(requests, next.request), append(numbers, next.number), size+len(next.request.Input)
		}
	}
	return requests, numbers, nil
}

func (r Requests) read(ctx context.Context, lines chan<- line) {
	defer close(lines)
	send := func(l line) {
		select {
		case lines <- l:
		case <-ctx.Done():
		}
	}
	scanner, now, number := bufio.NewScanner(r.From), time.Now(), 1
	scanner.Buffer(make([]byte, min(64<<10, r.MaxLine)), r.MaxLine)
	for ; ctx.Err() == nil && scanner.Scan(); number++ {
		if text := bytes.TrimPrefix(scanner.Bytes(), []byte("\uFEFF")); len(bytes.TrimSpace(text)) > 0 {
			request, err := r.parse(text, now)
			send(line{number, request, err})
		}
	}
	if err := scanner.Err(); errors.Is(err, bufio.ErrTooLong) {
		send(line{number: number, err: fmt.Errorf("%w: it is over %d bytes; %s", jobs.ErrLimit, r.MaxLine, form)})
	} else if err != nil {
		send(line{number: number, err: err})
	}
}

func (r Requests) parse(text []byte, now time.Time) (saga.Request, error) {
	if _, err := console.ParseJSON(text); err != nil {
		cause := strings.TrimPrefix(err.Error(), jobs.ErrInvalid.Error()+": ")
		return saga.Request{}, invalid("%s; %s", strings.Replace(cause, "at line 1, ", "at ", 1), form)
	}
	var fields struct {
		Name     string           `json:"name"`
		Version  int              `json:"version"`
		Ref      console.Exact    `json:"ref"`
		Input    json.RawMessage  `json:"input"`
		StartAt  string           `json:"start_at"`
		Tenant   console.Exact    `json:"tenant"`
		Priority console.Priority `json:"priority"`
	}
	fields.Priority = console.Priority(r.Defaults.Priority)
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := cmp.Or(decoder.Decode(&fields), console.RepeatedField(text))
	request := saga.Request{Name: cmp.Or(fields.Name, r.Defaults.Name), Version: cmp.Or(fields.Version, r.Defaults.Version), Ref: string(fields.Ref), Input: fields.Input, StartAt: r.Defaults.StartAt}
	request.Tenant, request.Priority = cmp.Or(string(fields.Tenant), r.Defaults.Tenant), int(fields.Priority)
	switch wrong, mistyped := errors.AsType[*json.UnmarshalTypeError](err); {
	case mistyped && wrong.Field != "":
		return request, invalid("%s must be of type %v", wrong.Field, wrong.Type)
	case mistyped:
		return request, invalid(form)
	case errors.Is(err, jobs.ErrInvalid):
		return request, err
	case err != nil:
		return request, invalid("%.80s; %s", strings.TrimPrefix(err.Error(), "json: "), form)
	case request.Ref == "" || request.Input == nil:
		return request, invalid("the ref or the input is missing; %s", form)
	case request.Name == "":
		return request, invalid(`it names no saga; add "name" to each line, or give the name on the command line`)
	case request.Name != cmp.Or(r.Defaults.Name, request.Name) || request.Version != cmp.Or(r.Defaults.Version, request.Version):
		return request, invalid("its name or version is not the one on the command line; give each in one place")
	case request.Tenant != cmp.Or(r.Defaults.Tenant, request.Tenant):
		return request, invalid("its tenant is not the one on the command line; give it in one place")
	case console.Trim(fields.StartAt) != "":
		request.StartAt, err = console.ParseFutureTime(fields.StartAt, now)
	}
	return request, err
}

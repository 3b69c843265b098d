// Package filter declares each way to narrow a list: its name, its words, how it is
// read and checked, and its SQL. The dashboard, the API, the CLI and the store range
// over these tables, and name no filter themselves.
package filter

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/saga"
)

// Kind says how a filter's value is read and checked, and so what type it has.
type Kind int

// The kinds of value.
const (
	Text    Kind = iota // a string, trimmed
	Exact               // a string in which every space counts
	Search              // an Exact that may be a saga's ID or a key; its SQL also gets @<name>_id
	Word                // a string in snake case, however it was typed
	SagaID              // a string
	Version             // an int
	Status              // a saga.Status
	Start               // a time.Time, included; its SQL, and End's, also gets the first saga ID of that time as @<name>_id
	End                 // a time.Time, not included; a bare date means the end of that day
	Flag                // a bool, which narrows only when true
)

// Reach says where a filter's SQL can be applied.
type Reach int

// The reaches.
const (
	Row     Reach = iota // any row of the list
	Tallied              // those, and the tallies of finished sagas
	Live                 // unfinished sagas, so that no finished one matches
	Ordered              // the index that orders the list
	Few                  // an index of its own, which finds few rows
)

// Field is one filter among those in F.
type Field[F any] struct {
	// Name is the query parameter, the flag, the member in JSON, and the argument in SQL.
	Name string
	// Label and Example are for the dashboard's form. One with no Label is a chip.
	Label, Example string
	// Help is for the CLI. One with none is an argument, and no flag.
	Help string
	Kind Kind
	// In returns a pointer to its value in f.
	In    func(f *F) any
	SQL   string
	Reach Reach
}

// Value returns the filter's value in f, and whether it is set.
func (field Field[F]) Value(f F) (value any, set bool) {
	v := reflect.ValueOf(field.In(&f)).Elem()
	if at, ok := v.Interface().(time.Time); ok {
		return at, !at.IsZero()
	}
	return v.Interface(), !v.IsZero()
}

// Set is the filters of one list.
type Set[F any] []Field[F]

// Names lists the filters' names.
func (s Set[F]) Names() (names []string) {
	for _, field := range s {
		names = append(names, field.Name)
	}
	return names
}

// Check says why no list can be made by f. Every door ends up here.
func (s Set[F]) Check(f F) error {
	var start time.Time
	for _, field := range s {
		switch value, set := field.Value(f); {
		case !set:
		case field.Kind == Status && !slices.Contains(Statuses(), value.(saga.Status)):
			return fmt.Errorf("%w: %.40q is not a status; use one of %v", machine.ErrInvalid, value, Statuses())
		case field.Kind == Version && value.(int) < 0:
			return fmt.Errorf("%w: versions start at 1; use 0 for any", machine.ErrInvalid)
		case field.Kind == Start:
			start = value.(time.Time)
		case field.Kind == End && value.(time.Time).Before(start):
			return fmt.Errorf("%w: the time range ends before it starts; swap from and to", machine.ErrInvalid)
		}
	}
	return nil
}

// Statuses lists every status, the unfinished ones first.
func Statuses() []saga.Status {
	return []saga.Status{saga.Running, saga.Compensating, saga.Stuck, saga.Completed, saga.Compensated, saga.Abandoned}
}

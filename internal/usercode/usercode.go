// Package usercode reads the errors and panics that users' code hands over,
// whose own methods may panic.
package usercode

import (
	"errors"
	"fmt"
	"reflect"
)

// maxDepth is how an error that wraps itself is noticed.
const maxDepth = 1000

// Error returns err if it is safe to print and to search with package errors.
// If not, it returns a plain error that says why, and carries none of err's marks.
func Error(err error) error {
	if fault := inspect(err, 0); fault != nil {
		return fault
	}
	return err
}

// inspect tries the wrapped errors first, so that the fault names the one to blame.
func inspect(err error, depth int) (fault error) {
	if err == nil {
		return nil
	}
	if depth > maxDepth {
		return fmt.Errorf("the error, a %T, wraps others without end: mend its Unwrap method", err)
	}
	defer func() {
		if p := recover(); p != nil {
			fault = unreadable(err, p)
		}
	}()
	var wrapped []error
	switch e := err.(type) { //nolint:errorlint // this is the walk that package errors would do
	case interface{ Unwrap() error }:
		wrapped = []error{e.Unwrap()}
	case interface{ Unwrap() []error }:
		wrapped = e.Unwrap()
	}
	for _, inner := range wrapped {
		if fault := inspect(inner, depth+1); fault != nil {
			return fault
		}
	}
	if e, ok := err.(interface{ Is(error) bool }); ok {
		e.Is(errors.ErrUnsupported)
	}
	if e, ok := err.(interface{ As(any) bool }); ok {
		e.As(new(error))
	}
	_ = err.Error()
	return nil
}

func unreadable(err error, panicked any) error {
	if value := reflect.ValueOf(err); value.Kind() == reflect.Pointer && value.IsNil() {
		return fmt.Errorf("the error is a nil %T, which is not a nil error: for success, return nil itself", err)
	}
	return fmt.Errorf("the error, a %T, panicked when it was read: %s", err, Text(panicked))
}

// Text prints a recovered value. Package fmt survives one panic in a value's
// methods, but not a second while it reports the first.
func Text(value any) (text string) {
	defer func() {
		if recover() != nil {
			text = fmt.Sprintf("an unprintable %T", value)
		}
	}()
	return fmt.Sprint(value)
}

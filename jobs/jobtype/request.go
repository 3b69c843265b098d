package jobtype

import "fmt"

// Limits bound what a saga may hold. Past one, the error is jobs.ErrLimit and names it.
// They hold for Config.Sagas. For other sagas a client goes by their workers'.
type Limits struct {
	// Input, Output and Signal are in bytes of JSON, and default to 1 MiB each.
	// A fan-out's list counts as an output.
	Input, Output, Signal int
	// Total is the bytes of one saga's input and results together. It defaults to 64 MiB,
	// or four times the largest of the three above if that is more. A saga past it
	// keeps every answer and is stuck before its next call. Undos and Finally still run.
	Total int
	// Ref is in bytes. It defaults to 255, and may be up to 2,000.
	Ref int
	// Steps is per definition, and defaults to 200.
	Steps int
	// Items is the fan-out items of one saga, and defaults to 10,000.
	Items int
	// Depth is how many ancestors a child may have, and defaults to 10.
	Depth int
}

// RequestError says which of many requests was refused.
type RequestError struct {
	// Index counts from 0.
	Index int
	Err   error
}

func (e *RequestError) Error() string {
	return fmt.Sprintf("request %d: %v; none of the requests was enqueued", e.Index, e.Err)
}

func (e *RequestError) Unwrap() error { return e.Err }

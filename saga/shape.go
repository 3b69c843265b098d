package saga

import (
	"encoding/json"

	"github.com/oxbow/oxbow/internal/payload"
)

// Shape describes the JSON that a Go type reads and writes, so that a process
// without that type can check and mask its values. A nil Shape is any JSON.
type Shape payload.Shape

// Check reports how data fails to fit the shape, naming the place but never
// quoting a value. Fields may be missing, but not unknown or repeated.
func (s *Shape) Check(data json.RawMessage) error { return (*payload.Shape)(s).Check(data) }

// Mask returns data with "[hidden]" in place of each secret.
func (s *Shape) Mask(data json.RawMessage) json.RawMessage { return (*payload.Shape)(s).Mask(data) }

// Example returns a skeleton value for a person to fill in.
func (s *Shape) Example() json.RawMessage { return (*payload.Shape)(s).Example() }

package saga

import (
	"bytes"
	"encoding/json"

	"github.com/oxbow/oxbow/internal/plumbing"
)

// Shape describes the JSON that a Go type reads and writes, so that a process
// without that type can check and mask its values. A nil Shape is any JSON.
type Shape struct{ sealed }

type sealed = plumbing.Hidden[plumbing.Sealed]

// Check reports how data fails to fit the shape, naming the place but never
// quoting a value. Fields may be missing, but not unknown or repeated.
func (s *Shape) Check(data json.RawMessage) error { return plumbing.Unseal(s).Check(data) }

// Mask returns data with "[hidden]" in place of each secret.
func (s *Shape) Mask(data json.RawMessage) json.RawMessage { return plumbing.Unseal(s).Mask(data) }

// Example returns a skeleton value for a person to fill in.
func (s *Shape) Example() json.RawMessage { return bytes.Clone(plumbing.Unseal(s).Example()) }

// MarshalJSON writes the shape as the JSON API shows it.
func (s Shape) MarshalJSON() ([]byte, error) { return json.Marshal(plumbing.Unseal(&s)) }

// UnmarshalJSON reads what MarshalJSON wrote, in this release or a later one.
func (s *Shape) UnmarshalJSON(data []byte) error {
	var read plumbing.Sealed
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if read.Foreign = strict.Decode(&read.Shape); read.Foreign != nil {
		if err := json.Unmarshal(data, &read.Shape); err != nil {
			return err
		}
	}
	*plumbing.Of(s) = read
	return nil
}

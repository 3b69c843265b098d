package console

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Exact is a JSON string that names something. It refuses half of a surrogate
// pair, which the decoder would turn into the character that any other half gives.
type Exact string

var jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)|\\.`)

// UnmarshalJSON reads the string.
func (e *Exact) UnmarshalJSON(data []byte) error {
	for _, escape := range jsonEscape.FindAllSubmatch(data, -1) {
		if escape[1] != nil {
			return errors.New("a ref, key or tenant holds half of a UTF-16 pair; send whole characters")
		}
	}
	return json.Unmarshal(data, (*string)(e))
}

// RepeatedField looks through a valid object. The decoder would keep the last silently.
func RepeatedField(object []byte) error {
	decoder, seen := json.NewDecoder(bytes.NewReader(object)), map[string]bool{}
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		token, _ := decoder.Token()
		name := strings.ToLower(fmt.Sprint(token))
		if seen[name] {
			return fmt.Errorf("the field %.40q is given twice; keep one", name)
		}
		seen[name], err = true, decoder.Decode(new(json.RawMessage))
	}
	return err
}

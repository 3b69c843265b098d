package console

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/oxbow/oxbow/saga"
)

// Priority is a request's priority, which JSON may give as a number or a word.
type Priority int

var priorityWords = map[Priority]string{saga.Low: "low", saga.Normal: "normal", saga.High: "high"}

// String returns its word.
func (p Priority) String() string {
	if word, known := priorityWords[p]; known {
		return word
	}
	return strconv.Itoa(int(p))
}

// ParsePriority reads a priority's word or number. Empty text is normal.
func ParsePriority(text string) (int, error) {
	typed := strings.ToLower(Trim(text))
	if typed == "" {
		return saga.Normal, nil
	}
	number, err := strconv.Atoi(typed)
	for priority, word := range priorityWords {
		if typed == word || err == nil && number == int(priority) {
			return int(priority), nil
		}
	}
	return 0, invalid("%.40q is not a priority; use low, normal or high, or -1, 0 or 1", text)
}

// UnmarshalJSON reads what [ParsePriority] does. Null leaves p as it is.
func (p *Priority) UnmarshalJSON(data []byte) error {
	text := string(data)
	if text == "null" {
		return nil
	}
	_ = json.Unmarshal(data, &text) // anything but a string is read as it was written
	priority, err := ParsePriority(text)
	*p = Priority(priority)
	return err
}

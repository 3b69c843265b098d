package console

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/oxbow/oxbow/internal/machine"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/saga"
)

// invalid is how every parser refuses.
func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", jobs.ErrInvalid, fmt.Sprintf(format, args...))
}

// Trim drops the spaces and invisible characters that pasting leaves at either end.
func Trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

func unquote(text string) string { return Trim(strings.Trim(Trim(text), "\"'`“”‘’")) }

// ParseID reads a saga's ID, also from a step's key, and spells it as it is stored.
func ParseID(text string) (string, error) {
	head, _, _ := strings.Cut(unquote(text), ":")
	id, err := uuid.Parse(head)
	if err != nil {
		return "", invalid("%.60q is not a saga's ID, which has 36 characters; copy the whole of it", text)
	}
	return id.String(), nil
}

// ParseKey reads a step's key.
func ParseKey(text string) (string, error) {
	id, err := ParseID(text)
	_, step, _ := strings.Cut(unquote(text), ":")
	if err != nil || step == "" {
		return "", invalid("%.100q is not a step's key, which reads <saga ID>:<step>", text)
	}
	return id + ":" + step, nil
}

func snakeCase(text string) string {
	return strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(Trim(text)))
}

// OneOf reads one of choices in any letter case, with spaces or hyphens for
// underscores. Empty text gives the empty choice.
func OneOf[T ~string](what, text string, choices []T) (T, error) {
	choice := T(snakeCase(text))
	if choice != "" && !slices.Contains(choices, choice) {
		return "", invalid("%.40q is not a known %s; use one of %v", text, what, choices)
	}
	return choice, nil
}

// ParseStatus reads a status, or none.
func ParseStatus(text string) (saga.Status, error) { return OneOf("status", text, jobs.Statuses()) }

// ParseAction reads an operator's action on one saga, or none.
func ParseAction(text string) (jobs.Action, error) {
	return OneOf("action", text, machine.ActionNames())
}

// ParseBulkAction reads a bulk action, or none.
func ParseBulkAction(text string) (jobs.BulkAction, error) {
	return OneOf("bulk action", text, jobs.BulkActions())
}

// ParseWindow reads a window of the overview, or none.
func ParseWindow(text string) (jobs.Window, error) { return OneOf("window", text, jobs.Windows()) }

// ParseBool reads yes or no, as a checkbox or a person sends it. Empty text is no.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(Trim(text)) {
	case "1", "true", "yes", "y", "on":
		return true, nil
	case "", "0", "false", "no", "n", "off":
		return false, nil
	}
	return false, invalid("%.40q is neither true nor false", text)
}

// ParseNumber reads a whole number that is not negative. Empty text is 0.
func ParseNumber(text string) (int64, error) {
	if text = Trim(text); text == "" {
		return 0, nil
	}
	number, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return 0, invalid("%.40q is not a whole number; use digits alone", text)
	}
	return int64(number), nil
}

// ParseVersion reads "2" or "v2". Empty text is 0.
func ParseVersion(text string) (int, error) {
	version, err := ParseNumber(strings.TrimPrefix(strings.ToLower(Trim(text)), "v"))
	if err != nil || version >= 1<<31 {
		return 0, invalid("%.40q is not a version; write it like 2 or v2", text)
	}
	return int(version), nil
}

// ParseJSON returns the one JSON value in data, without a byte order mark or the
// space around it. Blank data gives nil. An error says where, and quotes no value.
func ParseJSON(data []byte) (json.RawMessage, error) {
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	if !utf8.Valid(data) {
		return nil, invalid("the JSON is not UTF-8; save it as UTF-8")
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	var value json.RawMessage
	err := json.Unmarshal(data, &value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		lines := bytes.Split(data[:syntax.Offset], []byte("\n"))
		hint := ""
		if bytes.ContainsAny(data, "“”") {
			hint = `; use straight quotes (") in place of curly ones`
		}
		return nil, invalid("the JSON breaks at line %d, column %d: %v%s", len(lines), utf8.RuneCount(lines[len(lines)-1]), syntax, hint)
	}
	return value, err
}

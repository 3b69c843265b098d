package payload

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Hidden is the string that [Shape.Mask] puts in place of a secret.
const Hidden = "[hidden]"

// Mask returns data with its secrets hidden: fields tagged `oxbow:"secret"`,
// members at any depth with a name like password or token, and card numbers
// wherever they stand.
// The rest keeps its order and spelling, without spaces between values. Invalid
// JSON is hidden whole, and empty data stays empty.
func (s *Shape) Mask(data json.RawMessage) json.RawMessage { return s.mask(data).out }

// Secrets returns the strings and numbers that Mask hides, longest first, to be
// scrubbed from other text. Each is given as JSON has it and as Go prints it.
func (s *Shape) Secrets(data json.RawMessage) []string {
	var texts []string
	for _, hidden := range s.mask(data).hidden {
		if json.Valid(hidden.value) {
			texts = appendScalars(texts, &cursor{data: hidden.value})
			texts = s.appendPrinted(texts, hidden.shape, &cursor{data: hidden.value}, hidden.tagged)
		} else {
			texts = append(texts, string(hidden.value))
		}
	}
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" })
}

func appendScalars(texts []string, c *cursor) []string {
	switch c.peek() {
	case '{', '[':
		for range c.inside() {
			texts = appendScalars(texts, c)
		}
	case '"':
		literal := c.take()
		text := unquote(literal)
		texts = append(texts, text, string(literal[1:len(literal)-1]))
		if strings.HasPrefix(text, `"`) && strings.HasSuffix(text, `"`) && json.Valid([]byte(text)) { // the ",string" option
			texts = append(texts, unquote([]byte(text)))
		}
	case 't', 'f', 'n':
		c.take()
	default:
		texts = append(texts, string(c.take()))
	}
	return texts
}

// hiddenValue is a secret, which is tagged or else known by its name or look.
type hiddenValue struct {
	value  []byte
	shape  *Shape
	tagged bool
}

type masker struct {
	root *Shape
	cursor
	out    []byte
	hidden []hiddenValue
	// names holds the verdicts of secretName, since a list repeats its members' names.
	names map[string]bool
}

func (s *Shape) mask(data []byte) *masker {
	m := &masker{root: s, cursor: cursor{data: data}, names: map[string]bool{}}
	if json.Valid(data) {
		m.value(s, "", false, false)
	} else if len(data) > 0 {
		m.hide(hiddenValue{value: data})
	}
	return m
}

func (m *masker) hide(value hiddenValue) {
	m.hidden = append(m.hidden, value)
	m.out = append(m.out, `"`+Hidden+`"`...)
}

func (m *masker) secretName(name string) bool {
	secret, known := m.names[name]
	if !known {
		secret = secretName(name)
		m.names[name] = secret
	}
	return secret
}

// scalar writes a value or a key without the card numbers in it.
func (m *masker) scalar(literal []byte) {
	if len(literal) < minCardDigits {
		m.out = append(m.out, literal...)
		return
	}
	text := string(literal)
	if literal[0] == '"' {
		text = unquote(literal)
	}
	covered := cover(nil)
	for from, to := range cardNumbers(text) {
		if covered == nil {
			covered = make(cover, len(text))
		}
		covered.mark(from, to)
		m.hidden = append(m.hidden, hiddenValue{value: []byte(strconv.Quote(text[from:to]))})
	}
	if covered != nil {
		literal, _ = json.Marshal(covered.hide(text)) // cannot fail on a string
	}
	m.out = append(m.out, literal...)
}

// value masks the next value, which is, or is in a list that is, the member called name.
func (m *masker) value(shape *Shape, name string, tagged, named bool) {
	first := m.peek()
	if shape = m.root.held(shape); first == '{' && (shape.Type == ShapeList || shape.Type == ShapeArray) {
		shape = m.root.held(shape.Elem) // one value in place of a list has an element's secrets
	}
	if tagged = tagged || shape.Secret; tagged || named {
		// Everything has no type, so its keys are as likely the names of fields.
		m.hide(hiddenValue{m.take(), shape, tagged && shape != Everything})
		return
	}
	if first != '{' && first != '[' {
		m.scalar(m.take())
		return
	}
	m.out = append(m.out, first)
	for i, literal := range m.inside() {
		if i > 0 {
			m.out = append(m.out, ',')
		}
		if literal == nil {
			m.value(cmp.Or(shape.Elem, shape), name, false, false) // a list of what should be one value has that value's secrets
			continue
		}
		m.scalar(literal)
		m.out = append(m.out, ':')
		key := unquote(literal)
		named := m.secretName(key) || secretNumber(name, key)
		if at := shape.field(key); at >= 0 {
			m.value(shape.Fields[at].Shape, key, shape.Fields[at].Secret, named)
		} else {
			m.value(shape.Elem, key, false, named)
		}
	}
	m.out = append(m.out, m.data[m.at-1])
}

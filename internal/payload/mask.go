package payload

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Hidden is the string that [Shape.Mask] puts in place of a secret.
const Hidden = "[hidden]"

// Mask returns data with its secrets hidden: fields tagged `oxbow:"secret"`,
// and members at any depth with a name like password, token or card number.
// The rest keeps its order and spelling, without spaces between values. Invalid
// JSON is hidden whole, and empty data stays empty.
func (s *Shape) Mask(data json.RawMessage) json.RawMessage { return s.mask(data).out }

// Secrets returns the strings and numbers that Mask hides, longest first, to be
// scrubbed from other text. A string that JSON escapes is given both ways.
func (s *Shape) Secrets(data json.RawMessage) []string {
	var texts []string
	for _, hidden := range s.mask(data).hidden {
		if json.Valid(hidden) {
			texts = appendScalars(texts, &cursor{data: hidden})
		} else {
			texts = append(texts, string(hidden))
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

type masker struct {
	root *Shape
	cursor
	out    []byte
	hidden [][]byte
	// names holds the verdicts of secretName, since a list repeats its members' names.
	names map[string]bool
}

func (s *Shape) mask(data []byte) *masker {
	m := &masker{root: s, cursor: cursor{data: data}, names: map[string]bool{}}
	if json.Valid(data) {
		m.value(s, false)
	} else if len(data) > 0 {
		m.hide(data)
	}
	return m
}

func (m *masker) hide(value []byte) {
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

func (m *masker) value(shape *Shape, secret bool) {
	first := m.peek()
	if shape = m.root.held(shape); first == '{' && (shape.Type == ShapeList || shape.Type == ShapeArray) {
		shape = m.root.held(shape.Elem) // one value in place of a list has an element's secrets
	}
	if secret || shape.Secret {
		m.hide(m.take())
		return
	}
	if first != '{' && first != '[' {
		m.out = append(m.out, m.take()...)
		return
	}
	m.out = append(m.out, first)
	for i, literal := range m.inside() {
		if i > 0 {
			m.out = append(m.out, ',')
		}
		if literal == nil {
			m.value(cmp.Or(shape.Elem, shape), false) // a list of what should be one value has that value's secrets
			continue
		}
		m.out = append(append(m.out, literal...), ':')
		key := unquote(literal)
		if at := shape.field(key); at >= 0 {
			m.value(shape.Fields[at].Shape, shape.Fields[at].Secret || m.secretName(key))
		} else {
			m.value(shape.Elem, m.secretName(key))
		}
	}
	m.out = append(m.out, m.data[m.at-1])
}

var (
	// secretParts mark a secret wherever they stand in a name.
	secretParts = []string{
		"password", "passwd", "passphrase", "passcode", "secret", "token", "credential", "cookie", "bearer",
		"authorization", "authorisation", "apikey", "accesskey", "privatekey", "signingkey", "encryptionkey", "sessionkey",
		"cardnum", "creditcard", "ccnum", "cvv", "securitycode", "socialsecurity", "accountnumber", "connectionstring",
	}
	// secretWords are too short for that: "pin" is in "shipping".
	secretWords = []string{"pin", "pwd", "pan", "cvc", "ssn", "otp", "totp", "jwt", "iban", "dsn"}
	// lookalikes are not secret. An operator needs a payment's authorization ID.
	lookalikes = strings.NewReplacer("authorizationid", "", "authorisationid", "", "secretary", "")

	word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// acronymEnd finds the join in "PINCode".
	acronymEnd = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)
)

func secretName(name string) bool {
	squashed := lookalikes.Replace(squash(name))
	within := func(part string) bool { return strings.Contains(squashed, part) }
	if slices.ContainsFunc(secretParts, within) {
		return true
	}
	return slices.ContainsFunc(secretWords, within) &&
		slices.ContainsFunc(word.FindAllString(acronymEnd.ReplaceAllString(name, "$1 $2"), -1), func(w string) bool {
			return slices.Contains(secretWords, strings.ToLower(w))
		})
}

// squash drops case and separators, so that apiKey and API-KEY are one name.
func squash(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

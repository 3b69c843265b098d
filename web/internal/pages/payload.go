package pages

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/oxbow/oxbow/internal/payload"
	"github.com/oxbow/oxbow/internal/plumbing"
	"github.com/oxbow/oxbow/saga"
	"github.com/oxbow/oxbow/web/console"
)

// A blank is one plain member of a payload, asked for without JSON.
type blank struct {
	// Member is empty if the blank is the whole payload.
	Member string
	Type   payload.ShapeType
	Secret bool
}

func (b blank) field() string { return "value." + b.Member }

// blanksOf returns a blank for each member of a flat shape. JSON is hard to type
// on a phone, so it is asked for only when the shape is not flat.
func blanksOf(sealed *saga.Shape) (blanks []blank, flat bool) {
	shape := plumbing.Unseal(sealed)
	plain := func(s *payload.Shape) bool {
		return s != nil && (s.Type == payload.ShapeBoolean || s.Type == payload.ShapeString || s.Type == payload.ShapeInteger || s.Type == payload.ShapeFloat)
	}
	if plain(shape) {
		return []blank{{Type: shape.Type}}, true
	}
	if shape == nil || shape.Type != payload.ShapeObject {
		return nil, false
	}
	for _, field := range shape.Fields {
		if !plain(field.Shape) {
			return nil, false
		}
		blanks = append(blanks, blank{Member: field.Name, Type: field.Shape.Type, Secret: field.Secret})
	}
	return blanks, true
}

// payload reads the fields that payloadFields drew for shape.
func (r *request) payload(shape *saga.Shape) (json.RawMessage, error) {
	blanks, flat := blanksOf(shape)
	if !flat || r.field("json") != "" {
		return r.json()
	}
	members := map[string]json.RawMessage{}
	for _, b := range blanks {
		value, err := b.read(r.field(b.field()))
		if err != nil || b.Member == "" {
			return value, err
		}
		members[b.Member] = value
	}
	return json.Marshal(members)
}

func (b blank) read(text string) (json.RawMessage, error) {
	switch b.Type {
	case payload.ShapeString:
		return json.Marshal(text)
	case payload.ShapeBoolean:
		yes, err := console.ParseBool(text)
		if err != nil || text == "" {
			return nil, mistake("Choose yes or no for " + b.title() + ".")
		}
		return json.Marshal(yes)
	}
	number, err := json.Marshal(json.Number(text))
	if err != nil || text == "" {
		return nil, mistake("Give " + b.title() + " as a plain number, such as 1250 or 12.5, with no commas or units.")
	}
	return number, nil
}

func (b blank) title() string {
	if b.Member == "" {
		return "the answer"
	}
	return b.Member
}

// phoneTyping undoes what a phone's keyboard or a chat window does to JSON.
var phoneTyping = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "\u00a0", " ")

// json reads the form's JSON field, without its spacing.
func (r *request) json() (json.RawMessage, error) {
	text := r.field("json")
	if !json.Valid([]byte(text)) {
		text = phoneTyping.Replace(text)
	}
	value, err := console.ParseJSON([]byte(text))
	switch {
	case err != nil:
		return nil, err
	case value == nil:
		return nil, mistake("The JSON is empty. Fill it in.")
	}
	if strings.Contains(text, strconv.Quote(payload.Hidden)) {
		return nil, mistake("The JSON holds " + payload.Hidden + ", which only stands in for a secret on these pages. Put in the real value.")
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, value)
	return compact.Bytes(), err
}

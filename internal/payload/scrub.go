package payload

import (
	"slices"
	"strings"
	"sync"
)

// Below minSecret bytes a secret would match anything, and from longSecret on nothing by chance.
const (
	minSecret  = 3
	longSecret = 8
)

// ByName finds the secrets in JSON of an unknown type by their names, and
// Everything takes all of its values for secrets.
var (
	ByName     *Shape
	Everything = &Shape{Secret: true}
)

// Scrubber takes secrets out of text, in a time that does not grow with their
// number. It is safe for concurrent use. The zero value and nil know none.
type Scrubber struct {
	mu      sync.RWMutex
	secrets map[string]struct{}
	// lengths holds those of the secrets that start with each key.
	lengths map[string][]int
	longest int
}

// Add makes secrets known.
func (s *Scrubber) Add(secrets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range secrets {
		s.add(secret)
		if strings.Contains(secret, " ") {
			s.add(strings.ReplaceAll(secret, " ", "+")) // as in a query
			s.add(strings.TrimSpace(secret))
		}
	}
}

func (s *Scrubber) add(secret string) {
	if len(secret) < minSecret {
		return
	}
	if s.secrets == nil {
		s.secrets, s.lengths = map[string]struct{}{}, map[string][]int{}
	}
	s.secrets[secret], s.longest = struct{}{}, max(s.longest, len(secret))
	if start := secret[:minSecret]; !slices.Contains(s.lengths[start], len(secret)) {
		s.lengths[start] = append(s.lengths[start], len(secret))
	}
}

// Redact is the function [Redact], with the secrets that s knows and more.
func (s *Scrubber) Redact(text string, more ...string) string {
	return Clean(s.scrub(text, more, maxText+1, nil))
}

// Hide is Redact for text that is neither cut nor cleaned.
func (s *Scrubber) Hide(text string) string { return s.scrub(text, nil, len(text), nil) }

// RedactCode is Redact for the code of a cause. Programs branch on codes, so a
// short word such as the "card" in a token's details leaves card_declined alone.
func (s *Scrubber) RedactCode(code string, more ...string) string {
	return CleanCode(s.scrub(code, more, maxText+1, func(secret string) bool {
		return len(secret) < len(code) && shortWord(secret)
	}))
}

func shortWord(secret string) bool {
	return len(secret) < longSecret && strings.Trim(secret, "abcdefghijklmnopqrstuvwxyz") == ""
}

// Scrub returns the first limit bytes of text without secrets, card numbers, or
// the credentials and query values of URLs. They are found also where
// they overlap, cross the limit or are escaped. The cut may split a character.
func Scrub(text string, secrets []string, limit int) string {
	return (*Scrubber)(nil).scrub(text, secrets, limit, nil)
}

func (s *Scrubber) scrub(text string, more []string, limit int, spared func(secret string) bool) string {
	if text == "" {
		return ""
	}
	known := []*Scrubber{new(Scrubber)}
	known[0].Add(more...)
	if s != nil {
		s.mu.RLock()
		defer s.mu.RUnlock()
		known = append(known, s)
	}
	// Past the limit there is room for a URL, and for a secret that escaping has stretched.
	const urlRoom, stretch = 4096, 8
	reach := limit + urlRoom + stretch*max(known[0].longest, known[len(known)-1].longest)
	covered := make(cover, min(len(text), limit))
	for view := range spellings(text[:min(len(text), reach)]) {
		mark := func(from, to int) { covered.mark(view.origin(from), view.origin(to)) }
		markURLs(view.text, mark)
		for from, to := range cardNumbers(view.text) {
			mark(from, to)
		}
		for _, k := range known {
			k.find(view.text, limit, func(from, to int) {
				if spared == nil || !spared(view.text[from:to]) {
					mark(from, to)
				}
			})
		}
	}
	return covered.hide(text)
}

// find reports the secrets that start in the first limit bytes of text.
func (s *Scrubber) find(text string, limit int, found func(from, to int)) {
	for from := range min(limit, len(text)-minSecret+1) {
		for _, length := range s.lengths[text[from:from+minSecret]] {
			if to := from + length; to <= len(text) {
				if _, ok := s.secrets[text[from:to]]; ok {
					found(from, to)
				}
			}
		}
	}
}

// cover says which bytes at the start of a text are secret.
type cover []bool

func (c cover) mark(from, to int) {
	for i := from; i < min(to, len(c)); i++ {
		c[i] = true
	}
}

func (c cover) hide(text string) string {
	// Text is scrubbed again when it is shown, which must leave earlier marks whole.
	for at := 0; ; at += len(Hidden) {
		next := strings.Index(text[at:len(c)], Hidden)
		if next < 0 {
			break
		}
		at += next
		c.mark(at, at+len(Hidden))
	}
	var out strings.Builder
	for i, hidden := range c {
		if !hidden {
			out.WriteByte(text[i])
		} else if i == 0 || !c[i-1] {
			out.WriteString(Hidden)
		}
	}
	return out.String()
}

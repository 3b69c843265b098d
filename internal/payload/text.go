package payload

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxText = 2000

// Clean makes any text safe to store and show, and cuts it to a readable length.
func Clean(text string) string {
	if len(text) > maxText {
		text = text[:maxText] + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ToValidUTF8(text, "\uFFFD"))
}

// CleanCode is Clean for the code of a cause.
func CleanCode(code string) string { return fmt.Sprintf("%.100s", Clean(code)) }

// RedactCode is [Scrubber.RedactCode] with only the given secrets.
func RedactCode(code string, secrets ...string) string {
	return (*Scrubber)(nil).RedactCode(code, secrets...)
}

// Redact makes an error, a reason or a note fit to store, log or send: it is
// [Hide] and then [Clean].
func Redact(text string, secrets ...string) string { return Clean(Hide(text, secrets)) }

// Printable reports whether text is 1 to limit bytes of UTF-8 with no control
// characters or line breaks.
func Printable(text string, limit int) bool {
	return text != "" && len(text) <= limit && utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool {
		return r < 0x20 || r >= 0x7f && r <= 0x9f || r == '\u2028' || r == '\u2029'
	})
}

// CheckUnmasked refuses a value that was copied from where its secrets are hidden.
func CheckUnmasked(shape *Shape, value json.RawMessage) error {
	if bytes.Contains(value, []byte(Hidden)) && slices.Contains(shape.Secrets(value), Hidden) {
		return fmt.Errorf("a secret in it reads %s, which only stands in for one; put in the real value", Hidden)
	}
	return nil
}

// Hide takes secrets out of an error's text. It keeps a byte too many, so that Clean marks the cut.
func Hide(text string, secrets []string) string { return Scrub(text, secrets, maxText+1) }

// HideUncut is [Hide] for text that will be scrubbed again, when half of a secret would not be recognised.
func HideUncut(text string, secrets []string) string { return Scrub(text, secrets, len(text)) }

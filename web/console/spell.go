package console

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Spell writes a ref, lock key or group so that no other looks the same. One with
// anything that the eye would miss is put in quotes, with Go's escapes.
func Spell(text string) string {
	switch {
	case !norm.NFC.IsNormalString(text) || mixesAlphabets(text):
		return doubleSpaces.Replace(strconv.QuoteToASCII(text))
	case text == strings.TrimSpace(text) && !strings.HasPrefix(text, `"`) && !strings.Contains(text, "  ") && utf8.ValidString(text) && !strings.ContainsFunc(text, unseen):
		return text
	}
	var spelled strings.Builder
	for _, r := range strconv.Quote(text) {
		if unseen(r) {
			spelled.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			spelled.WriteRune(r)
		}
	}
	return doubleSpaces.Replace(spelled.String())
}

// doubleSpaces keeps a page from drawing several spaces as one.
var doubleSpaces = strings.NewReplacer("  ", `\x20\x20`)

func unseen(r rune) bool {
	const blankBraille = '\u2800'
	return !strconv.IsPrint(r) || r == blankBraille || unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// mixesAlphabets finds a Cyrillic or Greek letter in a Latin word, where it may pass for a Latin one.
func mixesAlphabets(text string) bool {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if strings.ContainsFunc(word, func(r rune) bool { return r < utf8.RuneSelf }) &&
			strings.ContainsFunc(word, func(r rune) bool { return unicode.In(r, unicode.Cyrillic, unicode.Greek) }) {
			return true
		}
	}
	return false
}

// SagaTitle names a saga by its name and ref.
func SagaTitle(name, ref string) string { return name + " " + Spell(ref) }

package payload

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// checkEscapes refuses valid JSON that spells half of a character, which
// decoders replace without a word.
func checkEscapes(data []byte) error {
	for {
		at := bytes.IndexByte(data, '\\')
		if at < 0 {
			return nil
		}
		r, size := escapedRune(data[at:])
		if utf16.IsSurrogate(r) {
			return errors.New(`the value has a \u escape that is half of a surrogate pair; send whole characters, or binary data as base64`)
		}
		data = data[at+max(size, 2):]
	}
}

// escapedRune reads a \uXXXX, or a surrogate pair of them. The size is 0 if text starts with neither.
func escapedRune[Text string | []byte](text Text) (r rune, size int) {
	unit := func(at int) rune {
		if len(text) >= at+6 && text[at] == '\\' && text[at+1] == 'u' {
			if n, err := strconv.ParseUint(string(text[at+2:at+6]), 16, 16); err == nil {
				return rune(n)
			}
		}
		return -1
	}
	if r = unit(0); r < 0 {
		return 0, 0
	}
	if pair := utf16.DecodeRune(r, unit(6)); pair != unicode.ReplacementChar {
		return pair, 12
	}
	return r, 6
}

// fitsFloat reports whether a float of that size holds the number. A float64 may
// round a fraction past its 15th digit, as the result of any division needs.
func fitsFloat(number string, bits int) bool {
	f, err := strconv.ParseFloat(number, bits)
	if err != nil {
		return false
	}
	if bits == 64 && f != 0 && math.Abs(f) < 1e15 {
		return true
	}
	// Other languages write more digits than the fewest that would do.
	given := normalNumber(number)
	digits, _, _ := strings.Cut(strings.TrimPrefix(string(given), "-"), "e")
	return given == normalNumber(strconv.FormatFloat(f, 'e', -1, bits)) || given == normalNumber(strconv.FormatFloat(f, 'e', len(digits)-1, bits))
}

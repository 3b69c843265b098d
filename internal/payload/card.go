package payload

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

const minCardDigits, maxCardDigits = 13, 19

// cardRanges are the prefixes that the networks issue, from first to last, and
// their lengths. None starts with 1 or 20, as timestamps and snowflake IDs do.
var cardRanges = []struct {
	first, last string
	lengths     []int
}{
	{"2200", "2204", []int{16}},     // Mir
	{"2221", "2720", []int{16}},     // Mastercard
	{"300", "305", []int{14, 16}},   // Diners Club
	{"34", "34", []int{15}},         // American Express
	{"3528", "3589", []int{16, 19}}, // JCB
	{"36", "36", []int{14, 16}},     // Diners Club
	{"37", "37", []int{15}},         // American Express
	{"38", "39", []int{14, 16}},     // Diners Club
	{"4", "4", []int{13, 16, 19}},   // Visa
	{"50", "58", []int{16}},         // Mastercard, Maestro and national schemes
	{"60", "69", []int{16}},         // Discover, UnionPay, RuPay and Maestro
	{"6011", "6011", []int{19}},     // Discover
	{"62", "62", []int{17, 18, 19}}, // UnionPay
	{"6759", "6763", []int{18, 19}}, // Maestro
}

var uuidPattern = regexp.MustCompile(`[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)

// cardNumbers yields where each card number in text starts and ends. Its digits
// may be in groups, with a space or a dash between them.
func cardNumbers(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for from := 0; from+minCardDigits <= len(text); from++ {
			if !isDigit(text[from]) || from > 0 && isDigit(text[from-1]) {
				continue
			}
			if to := cardEnd(text, from); to > 0 && !yield(from, to) {
				return
			}
		}
	}
}

// cardEnd returns the end of the longest card number that starts at from, or 0.
func cardEnd(text string, from int) (end int) {
	digits := make([]byte, 0, maxCardDigits)
	for at := from; ; at++ {
		group := at
		for ; at < len(text) && isDigit(text[at]); at++ {
			if len(digits) == maxCardDigits {
				return end
			}
			digits = append(digits, text[at])
		}
		if at > group && isCardNumber(digits) && !partOfSomethingElse(text, from, at) {
			end = at
		}
		// Only the last group is ever short, unlike those of a date or a list.
		if at-group < 3 || len(digits) < 4 || at == len(text) || text[at] != ' ' && text[at] != '-' {
			return end
		}
	}
}

func isCardNumber(digits []byte) bool {
	if len(digits) < minCardDigits {
		return false
	}
	sum := 0
	for i, digit := range digits {
		n := int(digit - '0')
		if (len(digits)-i)%2 == 0 {
			n = n*2%10 + n/5
		}
		sum += n
	}
	if sum%10 != 0 {
		return false
	}
	for _, r := range cardRanges {
		if prefix := string(digits[:len(r.first)]); r.first <= prefix && prefix <= r.last && slices.Contains(r.lengths, len(digits)) {
			return true
		}
	}
	return false
}

// partOfSomethingElse reports whether the digits belong to a fraction, a UUID or a hash.
func partOfSomethingElse(text string, from, to int) bool {
	if from > 1 && text[from-1] == '.' && isDigit(text[from-2]) {
		return true
	}
	const uuidSize = 36
	start := max(from-uuidSize, 0)
	around := text[start:min(to+uuidSize, len(text))]
	for _, span := range uuidPattern.FindAllStringIndex(around, -1) {
		if start+span[0] < to && from < start+span[1] {
			return true
		}
	}
	const hexDigits, leastHash = "0123456789abcdefABCDEF", 24
	before, after := around[:from-start], around[to-start:]
	hex := len(before) - len(strings.TrimRight(before, hexDigits)) + len(after) - len(strings.TrimLeft(after, hexDigits))
	return to-from+hex >= leastHash
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

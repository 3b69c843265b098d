package payload

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
)

// Equal reports whether a and b are the same JSON value: key order, spacing
// and spelling aside, numbers exact.
func Equal(a, b []byte) bool {
	return bytes.Equal(a, b) || bytes.Equal(Canonical(a), Canonical(b))
}

// Canonical gives one spelling per value. What is not JSON stays as it is.
func Canonical(data []byte) []byte {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var value any
	if !json.Valid(data) || decoder.Decode(&value) != nil {
		return data
	}
	spelled, err := json.Marshal(normalized(value))
	if err != nil {
		return data
	}
	return spelled
}

func normalized(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, member := range v {
			v[key] = normalized(member)
		}
	case []any:
		for i, member := range v {
			v[i] = normalized(member)
		}
	case json.Number:
		return normalNumber(string(v))
	}
	return value
}

// normalNumber writes digits and an exponent, and never expands the exponent.
func normalNumber(number string) json.Number {
	mantissa, power, _ := strings.Cut(strings.ToLower(number), "e")
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	exponent, err := strconv.ParseInt(cmp.Or(power, "0"), 10, 60)
	if err != nil {
		return json.Number(number) // beyond any use, so compared as spelled
	}
	exponent += int64(len(digits) - len(significant) - len(fraction))
	return json.Number(mantissa[:len(mantissa)-len(unsigned)] + significant + "e" + strconv.FormatInt(exponent, 10))
}

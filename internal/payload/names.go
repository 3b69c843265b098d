package payload

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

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
	return slices.ContainsFunc(secretWords, within) && hasWord(name, secretWords...)
}

// secretNumber reports whether the member key of owner is the number of a card or an account.
func secretNumber(owner, key string) bool {
	isNumber := slices.ContainsFunc([]string{"number", "num", "no", "nr"}, func(n string) bool { return strings.EqualFold(key, n) })
	return isNumber && hasWord(owner, "card", "cards", "cc", "account", "accounts")
}

func hasWord(name string, words ...string) bool {
	return slices.ContainsFunc(word.FindAllString(acronymEnd.ReplaceAllString(name, "$1 $2"), -1), func(w string) bool {
		return slices.Contains(words, strings.ToLower(w))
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

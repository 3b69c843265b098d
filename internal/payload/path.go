package payload

import (
	"regexp"
	"strings"
)

// A path says what was called, and may hold a credential too. A segment is
// judged by its look and by what stands before it.

var (
	// hostAndPath finds a path after a scheme, after a domain or in a request line.
	hostAndPath = regexp.MustCompile(`((?i:http|ws)s?://[^\s/"]*|[\w.-]+\.[a-z]{2,}(?::\d+)?|\b(?:GET|HEAD|POST|PUT|PATCH|DELETE) "?)(/[^\s"'<>?#\\(),` + "`]*)")

	// credential is how Telegram's tokens, JWTs and many API keys look.
	credential = regexp.MustCompile(`^(bot\d+:.|eyJ[\w-]+\.|(sk|rk|key|pat|whsec|gh[opsu]|shpat|xox[abp])[_-][\w-]{12})|_secret_\w*[A-Z\d]`)
	// hook is what makes the rest of an address a credential.
	hook = regexp.MustCompile(`(?i)hooks?\b`)
	// records are the collections whose IDs an operator looks up, however random they are.
	records = regexp.MustCompile(`(?i)(account|authori[sz]ation|booking|capture|charge|customer|dispute|invoice|item|message|order|payment|payout|product|refund|reservation|shipment|subscription|transaction|transfer|user)s?$`)
	// collection, followed by a typedID, is as in /payment_intents/pi_3Mx.
	collection = regexp.MustCompile(`^[a-z_-]+s$`)
	typedID    = regexp.MustCompile(`^[a-z]{2,8}_[[:alnum:]]+$`)
	ulid       = regexp.MustCompile(`^0[0-9A-HJKMNP-TV-Z]{25}$`)
	// spoken is a word, an abbreviation or words in camel case, with any digits around.
	spoken = regexp.MustCompile(`^\d*([a-z]{0,20}|[A-Z]{0,12}|[a-z]*([A-Z]?([AEIOU][a-z]+|[A-Z][a-z]*[aeiouy][a-z]*))+(ID|URL)?)\d*$`)
)

const (
	// A key has at least minKey characters, and minNoise of them are in no word.
	minKey, minNoise = 16, 10
	// minAnnounced is the shortest secret after a word that announces one.
	minAnnounced = 5
	maxRecordID  = 40
)

// markPaths marks the segments of each URL's path that may be credentials.
func markPaths(text string, mark func(from, to int)) {
	if !strings.Contains(text, "/") {
		return
	}
	for _, match := range hostAndPath.FindAllStringSubmatchIndex(text, -1) {
		from := match[4] + 1
		path := strings.TrimRight(text[from:match[5]], ".:")
		inHook, before := hook.MatchString(text[match[2]:match[3]]), ""
		for segment := range strings.SplitSeq(pathSeparators.Replace(path), "/") {
			if secretSegment(segment, before, inHook) {
				mark(from, from+len(segment))
			}
			from, before, inHook = from+len(segment)+1, segment, inHook || hook.MatchString(segment)
		}
	}
}

// pathSeparators makes segments of a parameter's name and value.
var pathSeparators = strings.NewReplacer(";", "/", "=", "/")

func secretSegment(segment, before string, inHook bool) bool {
	switch {
	case len(segment) < minAnnounced:
		return false
	case credential.MatchString(segment):
		return true
	case len(segment) <= maxRecordID && records.MatchString(before):
		return false
	case inHook || secretName(before) || hasWord(before, "key", "keys", "auth"):
		return strings.ContainsAny(segment, "0123456789") || noise(segment) > 0
	case len(segment) <= maxRecordID && collection.MatchString(before) && typedID.MatchString(segment), ulid.MatchString(segment):
		return false
	}
	return len(segment) >= minKey && noise(uuidPattern.ReplaceAllString(segment, "-")) >= minNoise
}

// noise counts the letters and digits of segment that are in no word or number.
func noise(segment string) (count int) {
	apart := func(r rune) bool { return (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') }
	for piece := range strings.FieldsFuncSeq(segment, apart) {
		if !spoken.MatchString(piece) {
			count += len(piece)
		}
	}
	return count
}

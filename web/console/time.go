package console

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	day         = 24 * time.Hour
	longestSpan = 100 * 365 * day
)

var (
	durationPart = regexp.MustCompile(`^(\d+(?:\.\d+)?|\.\d+)\s*([a-zA-Z]+)(?:\s*,)?\s*(?i:and\s+)?`)
	units        = map[time.Duration][]string{
		time.Millisecond: {"ms", "millisecond", "milliseconds"},
		time.Second:      {"s", "sec", "secs", "second", "seconds"},
		time.Minute:      {"m", "min", "mins", "minute", "minutes"},
		time.Hour:        {"h", "hr", "hrs", "hour", "hours"},
		day:              {"d", "day", "days"},
		7 * day:          {"w", "wk", "week", "weeks"},
	}
)

// ParseDuration reads a length of time such as "90s", "1h30m" or "2 days".
func ParseDuration(text string) (time.Duration, error) {
	var total float64
	for rest := Trim(text); ; {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil {
			return 0, invalid("%.40q is not a length of time; give a number and a unit, such as 90s, 1h30m or 2 days", text)
		}
		unit := unitOf(part[2])
		if unit == 0 {
			return 0, invalid("%.20q is not a clear unit of time; use ms, s, min, h, d or w", part[2])
		}
		number, _ := strconv.ParseFloat(part[1], 64) // too large a number is infinite, and refused below
		if total += number * float64(unit); total > float64(longestSpan) {
			return 0, invalid("%.40q is over 100 years; give a shorter time", text)
		}
		if rest = rest[len(part[0]):]; rest == "" {
			return time.Duration(total + 0.5), nil
		}
	}
}

// unitOf does not take "M", which may be minutes or months.
func unitOf(name string) time.Duration {
	for unit, names := range units {
		if name != "M" && slices.Contains(names, strings.ToLower(name)) {
			return unit
		}
	}
	return 0
}

var (
	// A plus sign in a URL arrives as a space, so an offset may have no sign.
	dateAndClock = regexp.MustCompile(`(?i)^(.+?)(?:(?:t|,? at |,? )(\d{1,2}:\d\d(?::\d\d(?:[.,]\d{1,9})?)?)(?: ?([ap]m))?(?: ?([+-]\d\d(?::?\d\d)?)| (\d\d:?\d\d))?(?: ?([a-z]+))?)?$`)
	ordinal      = regexp.MustCompile(`(?i)(\d)(?:st|nd|rd|th)\b`)
	dateLayouts  = []string{"2006 1 2", "2 1 2006", "1 2 2006", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"}
)

// ParseTime reads a moment: a date with an optional time and offset, which is in
// UTC without one; "now", "today" or "yesterday"; or "2h ago" or "in 2h". A
// length of time alone counts back from now. Empty text is the zero time.
func ParseTime(text string, now time.Time) (time.Time, error) {
	at, _, err := parseMoment(text, now, -1)
	return at, err
}

// ParseFutureTime is ParseTime for when something is to happen. A length of time
// alone counts forward, and a date needs its time of day and its zone.
func ParseFutureTime(text string, now time.Time) (time.Time, error) {
	at, _, err := parseMoment(text, now, 1)
	return at, err
}

// parseEnd is ParseTime for the end of a range, which takes in the whole of a day that it names.
func parseEnd(text string, now time.Time) (time.Time, error) {
	at, wholeDay, err := parseMoment(text, now, -1)
	if wholeDay {
		at = at.Add(day)
	}
	return at, err
}

func parseMoment(text string, now time.Time, direction time.Duration) (at time.Time, wholeDay bool, err error) {
	text, now = strings.Join(strings.Fields(Trim(text)), " "), now.UTC()
	switch strings.ToLower(text) {
	case "":
		return time.Time{}, false, nil
	case "now":
		return now, false, nil
	}
	if span, ok := parseRelative(text, direction); ok {
		return now.Add(span), false, nil
	}
	parts := dateAndClock.FindStringSubmatch(text)
	switch at, err = parseDate(parts[1], now); {
	case err != nil:
		return at, false, err
	case direction > 0 && parts[4]+parts[5]+parts[6] == "":
		return time.Time{}, false, invalid("%.60q has no time zone; write it like 2030-01-31 14:05 UTC or 2030-01-31 14:05 +01:00", text)
	case parts[2] == "":
		return at, true, nil
	}
	if zone := strings.ToUpper(parts[6]); zone != "" && zone != "Z" && zone != "UTC" && zone != "GMT" && parts[4] == "" {
		return time.Time{}, false, invalid("the zone %.10q can mean several things; use UTC or an offset such as +01:00", parts[6])
	}
	sinceMidnight, ok := parseClock(parts[2], strings.ToUpper(parts[3]), cmp.Or(parts[4], "+"+cmp.Or(parts[5], "00")))
	if !ok {
		return time.Time{}, false, invalid("%.60q has no such time of day or offset; write it like 2030-01-31 14:05 +01:00", text)
	}
	return at.Add(sinceMidnight), false, nil
}

var relative = regexp.MustCompile(`(?i)^(?:(in |\+|now ?\+ ?)|(last |-|now ?- ?))?(.+?)( ago)?$`)

func parseRelative(text string, direction time.Duration) (time.Duration, bool) {
	parts := relative.FindStringSubmatch(text)
	forward, back := parts[1] != "", parts[2]+parts[4] != ""
	span, err := ParseDuration(parts[3])
	if forward {
		direction = 1
	} else if back {
		direction = -1
	}
	if direction < 0 {
		span = -span
	}
	return span, err == nil && (!forward || !back)
}

func parseDate(text string, now time.Time) (time.Time, error) {
	if days, named := map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1}[strings.ToLower(text)]; named {
		return now.Truncate(day).AddDate(0, 0, days), nil
	}
	words := strings.FieldsFunc(ordinal.ReplaceAllString(text, "$1"), func(r rune) bool { return strings.ContainsRune(" ,-/.", r) })
	var readings []time.Time
	for _, layout := range dateLayouts {
		if at, err := time.Parse(layout, strings.Join(words, " ")); err == nil && !slices.ContainsFunc(readings, at.Equal) {
			readings = append(readings, at)
		}
	}
	switch {
	case len(readings) > 1:
		return time.Time{}, invalid("%.40q could be %s or %s; write it one of those ways", text, readings[0].Format(time.DateOnly), readings[1].Format(time.DateOnly))
	case len(readings) == 0 || readings[0].Year() < 1970 || readings[0].Year() > 9000:
		return time.Time{}, invalid("%.60q is not a clear time; write it like 2030-01-31, 2030-01-31 14:05, 2h ago or yesterday", text)
	}
	return readings[0], nil
}

// parseClock returns how long after midnight UTC a time of day is.
func parseClock(clock, half, offset string) (time.Duration, bool) {
	if strings.Count(clock, ":") == 1 {
		clock += ":00"
	}
	layout := "15:04:05 -0700"
	if half != "" {
		layout = "3:04:05PM -0700"
	}
	at, err := time.Parse(layout, clock+half+" "+(strings.ReplaceAll(offset, ":", "") + "00")[:5])
	return at.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), err == nil
}

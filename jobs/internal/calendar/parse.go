package calendar

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"github.com/oxbow/oxbow/db/store"
)

// parser takes a day that fits either day field, as crontab does. Its search is
// long enough for a fifth Monday in February.
var parser = cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.Extended | cron.DowOrDom).WithMaxSearchYears(50)

const (
	forms        = `use five fields such as "30 2 * * *", or @hourly, @daily, @weekly, @monthly, @yearly or "@every 90m"`
	longestEvery = 100 * 365 * 24 * time.Hour
)

// periods are what the descriptors mean when they count from an anchor.
var periods = map[string]struct{ months, days int }{
	"@daily": {0, 1}, "@midnight": {0, 1}, "@weekly": {0, 7}, "@monthly": {1, 0}, "@yearly": {12, 0}, "@annually": {12, 0},
}

func parse(timing store.Timing) (rule, error) {
	zone, err := loadZone(timing.Zone)
	if err != nil {
		return nil, err
	}
	r, err := parseCron(timing, zone)
	if err != nil {
		return nil, fmt.Errorf("the cron expression %.100q cannot be used: %w", timing.Cron, err)
	}
	return r, nil
}

func parseCron(timing store.Timing, zone *time.Location) (rule, error) {
	anchored := !timing.Anchor.IsZero()
	origin := timing.Since.Truncate(time.Second)
	if anchored {
		origin = timing.Anchor
	}
	if text, ok := strings.CutPrefix(timing.Cron, "@every "); ok {
		interval, err := time.ParseDuration(text)
		if err != nil || interval < time.Second || interval > longestEvery || interval%time.Second != 0 {
			return nil, errors.New("give @every whole seconds in h, m and s, such as 90s or 36h, from one second to 100 years")
		}
		return every(origin, interval), nil
	}
	if anchored && timing.Cron == "@hourly" {
		return every(origin, time.Hour), nil
	}
	if period, ok := periods[timing.Cron]; ok && anchored {
		first := store.Tick{At: origin.UTC(), Local: localTime(origin, zone)}
		return startingAt(first, inZone(zone, recurring(first.Local, period.months, period.days))), nil
	}
	if strings.Contains(timing.Cron, "TZ=") {
		return nil, errors.New("give the time zone apart from it, as the zone")
	}
	spec, err := parseFields(timing.Cron)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, forms)
	}
	// The library is only ever shown UTC. Left to itself it would fire a repeated local
	// time twice, and a skipped one an hour on rather than just after the gap.
	r := inZone(zone, spec.Next)
	if anchored {
		return startingAt(r(store.Tick{At: origin.Add(-time.Second)}), r), nil
	}
	return r, nil
}

// startingAt is r without the ticks before first.
func startingAt(first store.Tick, r rule) rule {
	return func(after store.Tick) store.Tick {
		if after.At.Before(first.At) {
			return first
		}
		return r(after)
	}
}

var (
	number = regexp.MustCompile(`[0-9]+`)
	fields = []struct {
		name string
		most int
	}{{"minute", 59}, {"hour", 23}, {"day of the month", 31}, {"month", 12}, {"day of the week", 7}}
)

// parseFields refuses what the library would read as something else: it takes 70/5 for a
// range that wraps around, and an empty item for none.
func parseFields(expression string) (*cron.SpecSchedule, error) {
	if texts := strings.Fields(expression); len(texts) == len(fields) {
		for i, text := range texts {
			if strings.Contains(","+text+",", ",,") {
				return nil, fmt.Errorf("the %s has an empty item", fields[i].name)
			}
			for _, digits := range number.FindAllString(text, -1) {
				if n, err := strconv.Atoi(digits); err != nil || n > fields[i].most {
					return nil, fmt.Errorf("the %s goes up to %d, not %.20s", fields[i].name, fields[i].most, digits)
				}
			}
		}
	}
	parsed, err := parser.Parse(expression)
	if err != nil {
		return nil, fmt.Errorf("%.200s", err.Error()) // it quotes the expression, however long
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return nil, errors.New("it names no times")
	}
	spec.Location = time.UTC
	return spec, nil
}

// every ticks at origin and each interval after it, whatever local clocks do.
func every(origin time.Time, interval time.Duration) rule {
	start, step := origin.Unix(), int64(interval/time.Second)
	return func(after store.Tick) store.Tick {
		at := time.Unix(start, 0).UTC()
		if passed := after.At.Unix() - start; passed >= 0 {
			at = time.Unix(start+(passed/step+1)*step, 0).UTC()
		}
		return store.Tick{At: at, Local: at}
	}
}

// recurring returns the next of the local times that are some months or days apart from
// first on. Each is counted from first, so a short month does not move those after it.
func recurring(first time.Time, months, days int) func(after time.Time) time.Time {
	nth := func(n int) time.Time {
		t := first.AddDate(0, n*months, n*days)
		if months > 0 && t.Day() != first.Day() {
			return t.AddDate(0, 0, -t.Day()) // it overflowed the month
		}
		return t
	}
	longest := int64(months*31+days) * 24 * 60 * 60
	return func(after time.Time) time.Time {
		n := max(int((after.Unix()-first.Unix())/longest), 0)
		for !nth(n).After(after) {
			n++
		}
		return nth(n)
	}
}

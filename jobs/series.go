package jobs

import (
	"maps"
	"slices"
	"time"

	"github.com/oxbow/oxbow/db/store"
	"github.com/oxbow/oxbow/saga"
)

// Window is how far back a [Series] goes.
type Window string

// The windows.
const (
	LastHour  Window = "1h"
	LastDay   Window = "24h"
	LastWeek  Window = "7d"
	LastMonth Window = "30d"
)

// Windows lists the windows, shortest first.
func Windows() []Window { return []Window{LastHour, LastDay, LastWeek, LastMonth} }

// Each width is whole minutes and divides a day, so that Go and SQL agree on
// where a bucket starts.
var resolutions = map[Window]store.Resolution{
	LastHour:  {Span: time.Hour, Width: time.Minute},
	LastDay:   {Span: 24 * time.Hour, Width: 30 * time.Minute},
	LastWeek:  {Span: 7 * 24 * time.Hour, Width: 3 * time.Hour},
	LastMonth: {Span: 30 * 24 * time.Hour, Width: 12 * time.Hour},
}

// Series is throughput and duration over a window.
type Series struct {
	Window        Window  `json:"window"`
	BucketSeconds float64 `json:"bucket_seconds"`
	// Points has every bucket, oldest first. The last is still filling.
	Points []Point `json:"points"`
	// Total is the whole window as one bucket.
	Total Point `json:"total"`
}

// Point is the sagas that ended in the bucket that starts At.
type Point struct {
	At          time.Time `json:"at"`
	Completed   int64     `json:"completed"`
	Compensated int64     `json:"compensated"`
	Abandoned   int64     `json:"abandoned"`
	// P50Seconds and P95Seconds are how long they took, within 9%, or 0 if none ended.
	P50Seconds float64 `json:"p50_seconds"`
	P95Seconds float64 `json:"p95_seconds"`
}

// Ended is how many sagas ended.
func (p Point) Ended() int64 { return p.Completed + p.Compensated + p.Abandoned }

func emptySeries(window Window, now time.Time) Series {
	r := resolutions[window]
	first := now.UTC().Truncate(r.Width).Add(r.Width - r.Span)
	s := Series{Window: window, BucketSeconds: r.Width.Seconds(), Points: make([]Point, r.Span/r.Width), Total: Point{At: first}}
	for i := range s.Points {
		s.Points[i].At = first.Add(time.Duration(i) * r.Width)
	}
	return s
}

func (s *Series) fill(endings []store.Endings) {
	endings = slices.DeleteFunc(slices.Clone(endings), func(e store.Endings) bool { return e.At.IsZero() })
	buckets := make([][]store.Endings, len(s.Points))
	for _, e := range endings {
		// A new bucket may have begun since the clock was read.
		i := min(int(e.At.Sub(s.Total.At).Seconds()/s.BucketSeconds), len(buckets)-1)
		buckets[i] = append(buckets[i], e)
	}
	for i, bucket := range buckets {
		s.Points[i].fill(bucket)
	}
	s.Total.fill(endings)
}

func (p *Point) fill(endings []store.Endings) {
	byStatus, bins := map[saga.Status]int64{}, map[int]int64{}
	for _, e := range endings {
		byStatus[e.Status] += e.Sagas
		bins[e.Bin] += e.Sagas
	}
	p.Completed, p.Compensated, p.Abandoned = byStatus[saga.Completed], byStatus[saga.Compensated], byStatus[saga.Abandoned]
	var quicker int64
	for _, bin := range slices.Sorted(maps.Keys(bins)) {
		if quicker*100 < p.Ended()*50 {
			p.P50Seconds = store.BinSeconds(bin)
		}
		if quicker*100 < p.Ended()*95 {
			p.P95Seconds = store.BinSeconds(bin)
		}
		quicker += bins[bin]
	}
}

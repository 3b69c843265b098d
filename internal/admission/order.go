package admission

import (
	"maps"
	"slices"
	"time"
)

// Queue is one definition.
type Queue struct {
	Name string
	// Deadline is that of its sagas, if they have one.
	Deadline time.Duration
}

// Survey is what to look at before a plan: for each queue and band, up to Most of
// the lines that have a suffix and hold jobs, going round from that band's cursor.
type Survey struct {
	Queues []Queue
	Most   int
	// Cursors holds, by queue and then by a band's prefix, the suffix that was served last.
	Cursors map[string]map[string]string
}

// Take is some jobs of one line. A plan's takes are carried out in order until its room is used.
type Take struct {
	Line
	Skip, Limit int
	// Patience, if set, keeps to the sagas that started within it or, if Late, to the others.
	Patience time.Duration
	Late     bool
}

// Order remembers whose turn it is. It is not safe for concurrent use.
type Order struct {
	Queues []Queue
	// Stages are those that the queues' own lines have.
	Stages []Stage

	cursors map[string]map[string]string
	// lastQueue is the one that each band served last.
	lastQueue map[Band]string
	// passed counts the jobs that have gone before each band that has any waiting.
	passed map[Band]int
}

// share is how many jobs of higher priorities go for each of a lower one.
const share = 10

// Survey says what a plan for so many jobs needs to know.
func (o *Order) Survey(room int) Survey {
	return Survey{Queues: o.Queues, Most: room, Cursors: o.cursors}
}

// Plan says which jobs get room. Found is the result of the survey, in its order.
func (o *Order) Plan(survey Survey, found []Line, room int) []Take {
	bands := map[Band]map[string][]Line{}
	for _, stage := range o.Stages {
		bands[Band{Stage: stage}] = map[string][]Line{}
	}
	for _, l := range found {
		if bands[l.Band] == nil {
			bands[l.Band] = map[string][]Line{}
		}
		bands[l.Band][l.Queue] = append(bands[l.Band][l.Queue], l)
	}
	maps.DeleteFunc(o.passed, func(b Band, _ int) bool { return bands[b] == nil })

	p := planner{queues: o.Queues, room: room, taken: map[Take]int{}}
	ranked := slices.SortedFunc(maps.Keys(bands), Band.Compare)
	for len(ranked) > 0 {
		n := 1
		for n < len(ranked) && ranked[n].Stage == ranked[0].Stage {
			n++
		}
		turns := make([][]Line, n)
		for i, band := range ranked[:n] {
			turns[i] = o.turns(band, bands[band], survey.Most)
		}
		for i := n - 1; i > 0; i-- {
			if owed := min(o.passed[ranked[i]]/share, room); owed > 0 {
				p.deal(turns[i], owed, false)
			}
			o.pass(ranked[i], 0)
		}
		for _, lines := range turns {
			p.deal(lines, room, true)
		}
		ranked = ranked[n:]
	}
	return p.takes
}

// turns lists a band's lines, the next to be served first. Queues alternate.
func (o *Order) turns(band Band, found map[string][]Line, most int) (lines []Line) {
	first := slices.IndexFunc(o.Queues, func(q Queue) bool { return q.Name == o.lastQueue[band] }) + 1
	var rings [][]Line
	for i := range o.Queues {
		queue := o.Queues[(first+i)%len(o.Queues)].Name
		ring := found[queue]
		if band.Priority == 0 && slices.Contains(o.Stages, band.Stage) {
			ring = withOwnLine(ring, Line{Queue: queue, Band: band}, o.cursors[queue][band.Prefix()], most)
		}
		rings = append(rings, ring)
	}
	for {
		if rings = slices.DeleteFunc(rings, func(ring []Line) bool { return len(ring) == 0 }); len(rings) == 0 {
			return lines
		}
		for i, ring := range rings {
			n := 1
			if ring[0].Suffix == "" && len(ring) > 1 {
				n++ // no survey says whether that line is empty, and it must not cost its queue the turn
			}
			lines, rings[i] = append(lines, ring[:n]...), ring[n:]
		}
	}
}

// withOwnLine adds the line with no suffix, whose turn comes where a round begins.
func withOwnLine(ring []Line, own Line, cursor string, most int) []Line {
	wrap := slices.IndexFunc(ring, func(l Line) bool { return l.Suffix <= cursor })
	switch {
	case wrap >= 0:
		return slices.Insert(ring, wrap, own)
	case len(ring) < max(most, 1):
		return append(ring, own)
	}
	return ring
}

func (o *Order) pass(band Band, jobs int) {
	if o.passed == nil {
		o.passed = map[Band]int{}
	}
	o.passed[band] += jobs
}

func (o *Order) begin() {
	if o.cursors == nil {
		o.cursors, o.lastQueue = map[string]map[string]string{}, map[Band]string{}
		for _, q := range o.Queues {
			o.cursors[q.Name] = map[string]string{}
		}
	}
}

// Served takes the line of each job that a plan came to, in order.
func (o *Order) Served(lines []Line) {
	o.begin()
	counts := map[Band]int{}
	for i, l := range lines {
		if counts[l.Band]++; i+1 == len(lines) || lines[i+1] != l {
			o.cursors[l.Queue][l.Prefix()], o.lastQueue[l.Band] = l.Suffix, l.Queue
		}
	}
	for band, passed := range o.passed {
		// A band that had no use for its turns saves up only one.
		passed = min(max(passed-share*counts[band], 0), share)
		for other, jobs := range counts {
			if other.Stage == band.Stage && other.Priority > band.Priority {
				passed += jobs
			}
		}
		o.passed[band] = passed
	}
}

type planner struct {
	queues []Queue
	room   int
	takes  []Take
	// taken counts what earlier takes ask of the same jobs.
	taken map[Take]int
}

// deal shares jobs evenly among lines. If greedy, what some leave goes to the others.
//
// A saga that has waited away half of its deadline goes after those that have not.
// In a line that never empties, each would otherwise start just in time to be undone.
func (p *planner) deal(lines []Line, jobs int, greedy bool) {
	if len(lines) == 0 {
		return
	}
	if !greedy {
		lines = lines[:min(len(lines), jobs)]
	}
	limits := []int{max(jobs/len(lines), 1)}
	if greedy && limits[0] < jobs {
		limits = append(limits, p.room)
	}
	for _, late := range []bool{false, true} {
		for _, limit := range limits {
			for _, l := range lines {
				if patience := p.patience(l); !late || patience > 0 {
					p.take(Take{Line: l, Patience: patience, Late: late}, limit)
				}
			}
		}
	}
}

func (p *planner) patience(l Line) time.Duration {
	if l.Stage < Arriving {
		return 0
	}
	return p.queues[slices.IndexFunc(p.queues, func(q Queue) bool { return q.Name == l.Queue })].Deadline / 2
}

func (p *planner) take(jobs Take, limit int) {
	take := jobs
	take.Skip, take.Limit = p.taken[jobs], limit
	p.taken[jobs] += limit
	p.takes = append(p.takes, take)
}

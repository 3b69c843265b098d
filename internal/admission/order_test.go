package admission

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/saga"
)

// table stands in for Postgres: so many jobs in each line.
type table struct {
	order Order
	jobs  map[Line]int
}

func newTable(queues ...string) *table {
	t := &table{order: Order{Stages: []Stage{Undo, Begun, New}}, jobs: map[Line]int{}}
	for _, queue := range queues {
		t.order.Queues = append(t.order.Queues, Queue{Name: queue})
	}
	return t
}

func (t *table) add(queue string, owner Owner, stage Stage, jobs int) Line {
	line := Line{queue, Band{stage, owner.Priority}, owner.Suffix(stage)}
	t.jobs[line] += jobs
	return line
}

func (t *table) survey(s Survey) (found []Line) {
	rings := map[Line][]Line{}
	for _, l := range slices.SortedFunc(maps.Keys(t.jobs), func(a, b Line) int { return strings.Compare(a.Suffix, b.Suffix) }) {
		if l.Suffix != "" && t.jobs[l] > 0 {
			rings[Line{Queue: l.Queue, Band: l.Band}] = append(rings[Line{Queue: l.Queue, Band: l.Band}], l)
		}
	}
	for of, ring := range rings {
		next := max(slices.IndexFunc(ring, func(l Line) bool { return l.Suffix > s.Cursors[of.Queue][of.Prefix()] }), 0)
		found = append(found, slices.Concat(ring[next:], ring[:next])[:min(len(ring), s.Most)]...)
	}
	return found
}

func (t *table) serve(room int) (served []Line) {
	survey, before := t.order.Survey(room), maps.Clone(t.jobs)
	for _, take := range t.order.Plan(survey, t.survey(survey), room) {
		for range min(take.Limit, before[take.Line]-take.Skip, room-len(served)) {
			served = append(served, take.Line)
			t.jobs[take.Line]--
		}
	}
	t.order.Served(served)
	return served
}

func (t *table) count(room, times int) map[Line]int {
	counts := map[Line]int{}
	for range times {
		for _, l := range t.serve(room) {
			counts[l]++
		}
	}
	return counts
}

func TestUndosGoFirstThenSagasUnderWayThenNewOnesByPriority(t *testing.T) {
	lines := newTable("q")
	want := []Line{
		lines.add("q", Owner{Priority: saga.Low}, Undo, 1), lines.add("q", Owner{}, Begun, 1), lines.add("q", Owner{"a", saga.Low}, Begun, 1),
		lines.add("q", Owner{Priority: saga.High}, New, 1), lines.add("q", Owner{Tenant: "a"}, New, 1), lines.add("q", Owner{Priority: saga.Low}, New, 1),
	}
	require.Equal(t, want, lines.serve(100))
}

func TestEachTenantGetsItsTurnInEveryRound(t *testing.T) {
	for _, tenants := range []int{1, 2, 7, 300} {
		for _, room := range []int{1, 2, 5, 64} {
			lines := newTable("q")
			lines.add("q", Owner{}, New, 1e6)
			for n := range tenants {
				lines.add("q", Owner{Tenant: fmt.Sprint(n)}, New, 1e6)
			}
			counts := slices.Sorted(maps.Values(lines.count(room, 4*(tenants+1)/room+8)))
			require.Len(t, counts, tenants+1)
			require.LessOrEqual(t, counts[tenants]-counts[0], max(room/tenants, 1), "%d tenants and room for %d: %v", tenants, room, counts)
		}
	}
}

func TestDefinitionsTakeTurns(t *testing.T) {
	lines := newTable("a", "b", "c")
	a, c := lines.add("a", Owner{}, New, 1e6), lines.add("c", Owner{Tenant: "t"}, New, 1e6)
	require.Equal(t, map[Line]int{a: 50, c: 50}, lines.count(1, 100))
}

func TestALowerPriorityGetsOneTurnForEveryTen(t *testing.T) {
	for _, room := range []int{1, 3, 500} {
		lines := newTable("q")
		high, normal, low := lines.add("q", Owner{Priority: saga.High}, New, 1e6), lines.add("q", Owner{}, New, 1e6), lines.add("q", Owner{Priority: saga.Low}, New, 1e6)
		counts := lines.count(room, max(3000/room, 60))
		require.InEpsilon(t, counts[high]/share, counts[normal], 0.05)
		require.InEpsilon(t, (counts[high]+counts[normal])/share, counts[low], 0.05)
	}
}

func TestNoRoomIsLeftUnusedAndNoJobIsTakenTwice(t *testing.T) {
	for seed := range uint64(200) {
		random, lines, total := rand.New(rand.NewPCG(seed, 0)), newTable("a", "b"), 0
		for range random.IntN(12) {
			owner, jobs := Owner{[]string{"", "x", "y", "z"}[random.IntN(4)], random.IntN(3) - 1}, 1+random.IntN(40)
			lines.add(lines.order.Queues[random.IntN(2)].Name, owner, lines.order.Stages[random.IntN(3)], jobs)
			total += jobs
		}
		for total > 0 {
			room := 1 + random.IntN(30)
			require.Len(t, lines.serve(room), min(room, total), "seed %d", seed)
			total -= min(room, total)
		}
		for line, left := range lines.jobs {
			require.Zero(t, left, "seed %d, %v", seed, line)
		}
	}
}

func TestNewSagasThatHaveWaitedAwayHalfTheirDeadlineGoLast(t *testing.T) {
	order := Order{Queues: []Queue{{"q", time.Minute}}, Stages: []Stage{Begun, New}}
	begun, fresh := Line{Queue: "q", Band: Band{Stage: Begun}}, Line{Queue: "q", Band: Band{Stage: New}}
	require.Equal(t, []Take{
		{Line: begun, Limit: 5}, {Line: fresh, Limit: 5, Patience: 30 * time.Second}, {Line: fresh, Limit: 5, Patience: 30 * time.Second, Late: true},
	}, order.Plan(Survey{}, nil, 5))
}

func TestCallsThatWaitInMemoryKeepTheSameOrder(t *testing.T) {
	var waiting Waiting[string]
	for _, call := range []string{"a1", "a2", "a3", "b1", "b2"} {
		waiting.Add("q", Owner{Tenant: call[:1]}, New, false, call)
	}
	waiting.Add("q", Owner{Tenant: "c"}, New, true, "newcomer")
	waiting.Add("q", Owner{Priority: saga.High}, New, true, "high")
	waiting.Add("q", Owner{Priority: saga.Low}, Undo, true, "undo")
	var order []string
	serve := func(upTo int) {
		waiting.Review(func(call string) Verdict {
			if len(order) == upTo {
				return Stop
			}
			order = append(order, call)
			return Leave
		})
	}
	serve(4)
	waiting.Add("q", Owner{Tenant: "d"}, New, false, "d1")
	serve(100)
	require.Equal(t, []string{"undo", "high", "a1", "b1", "a2", "b2", "d1", "a3", "newcomer"}, order)
	require.Empty(t, waiting.rounds)
}

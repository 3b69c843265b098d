package alerts

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/jobs/jobtype"
)

func stuckAt(step, code string) jobtype.Alert {
	return jobtype.Alert{Kind: jobtype.AlertStuck, Name: "pay", Step: step, Code: code}
}

func many(n int, alert func(i int) jobtype.Alert) (alerts []jobtype.Alert) {
	for i := range n {
		alerts = append(alerts, alert(i))
	}
	return alerts
}

func TestFanOutItemsFoldAsTheirStep(t *testing.T) {
	opened := fold(many(10_000, func(i int) jobtype.Alert { return stuckAt(fmt.Sprint("ticket.", i), "in_doubt") }), nil)
	require.Len(t, opened, 6)
	require.Equal(t, []string{"ticket.4", "ticket"}, []string{opened[4].Step, opened[5].Step})
	require.Equal(t, []bool{false, true}, []bool{opened[4].Group, opened[5].Group})
}

func TestAlertsThatAreAlreadyOverFoldLikeAnyOthers(t *testing.T) {
	over := stuckAt("capture", "in_doubt")
	over.ClearedAt = time.Unix(1, 0)
	require.Len(t, fold(many(100, func(int) jobtype.Alert { return over }), nil), 6)
}

func TestACodeForEverySagaStillFolds(t *testing.T) {
	opened := fold(many(10_000, func(i int) jobtype.Alert { return stuckAt("capture", fmt.Sprint("order-", i)) }), nil)
	require.Len(t, opened, 26)
	require.True(t, opened[25].Group)
	require.Empty(t, opened[25].Step+opened[25].Code)
}

func TestAnotherCauseIsNotHiddenByAGroup(t *testing.T) {
	recent := fold(many(100, func(int) jobtype.Alert { return stuckAt("capture", "in_doubt") }), nil)
	others := []jobtype.Alert{stuckAt("ship", "in_doubt"), stuckAt("capture", "broken"), stuckAt("capture", "in_doubt"), stuckAt("capture", "in_doubt")}
	others[2].Name, others[3].Kind = "refund", jobtype.AlertOverdue
	others = append(others, many(30, func(i int) jobtype.Alert { return jobtype.Alert{Kind: jobtype.AlertUnserved, Name: "pay", Version: i} })...)
	opened := fold(others, recent)
	require.Len(t, opened, len(others))
	for _, notice := range opened {
		require.False(t, notice.Group)
	}
}

func TestEveryAlertGetsAnOpenNoticeThatDescribesIt(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var notices []jobtype.Alert
		for range 10 {
			fresh := many(random.IntN(40), func(int) jobtype.Alert {
				return stuckAt(fmt.Sprint("step", random.IntN(2)), fmt.Sprint(random.IntN(1+int(seed%8))))
			})
			notices = append(notices, fold(fresh, notices)...)
			byKey, used := map[string]jobtype.Alert{}, map[string]bool{}
			for _, notice := range notices {
				byKey[notice.Key] = notice
			}
			for _, alert := range fresh {
				notice, ok := byKey[alert.Key]
				require.True(t, ok && notice.ClearedAt.IsZero(), "seed %d", seed)
				require.Contains(t, []cause{causeOf(alert), causeOf(alert).widened()}, causeOf(notice), "seed %d", seed)
				require.True(t, notice.Group || !used[alert.Key], "seed %d", seed)
				used[alert.Key] = true
			}
			for i := range notices {
				if random.IntN(4) == 0 {
					notices[i].ClearedAt = time.Unix(1, 0)
				}
			}
		}
	}
}

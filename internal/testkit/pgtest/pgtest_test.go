package pgtest_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

func TestEachPoolHasItsOwnDatabase(t *testing.T) {
	for range 5 {
		_, err := pgtest.Pool(t).Exec(t.Context(), "CREATE TABLE orders ()")
		require.NoError(t, err)
	}
}

func TestDatabaseIsDroppedWhenItsTestEnds(t *testing.T) {
	var url string
	t.Run("owner", func(t *testing.T) {
		url = pgtest.URL(t)
		require.NoError(t, pgtest.Connect(t, url).Ping(t.Context()))
	})
	_, err := pgx.Connect(t.Context(), url)
	require.Error(t, err)
}

type fatalPanics struct{ testing.TB }

func (fatalPanics) Fatalf(format string, _ ...any) { panic(format) }

func TestEventuallyWaitsUpToAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		pgtest.Eventually(t, "50 s to pass", func() bool { return time.Since(start) >= 50*time.Second })
		require.Equal(t, 50*time.Second, time.Since(start))
		require.Panics(t, func() { pgtest.Eventually(fatalPanics{t}, "nothing", func() bool { return false }) })
	})
}

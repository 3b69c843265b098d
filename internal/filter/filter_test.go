package filter_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/filter"
	"github.com/oxbow/oxbow/jobs/jobtype"
)

// alone returns an F in which only the given filter is set.
func alone[F any](field filter.Field[F]) (f F) {
	switch value := reflect.ValueOf(field.In(&f)).Elem(); value.Kind() {
	case reflect.String:
		value.SetString("stuck")
	case reflect.Int:
		value.SetInt(2)
	case reflect.Bool:
		value.SetBool(true)
	default:
		value.Set(reflect.ValueOf(time.Unix(1e9, 0)))
	}
	return f
}

func declaresEachFieldOnce[F comparable](t *testing.T, set filter.Set[F]) {
	t.Helper()
	distinct := map[F]bool{}
	for _, field := range set {
		distinct[alone(field)] = true
	}
	require.Len(t, set, reflect.TypeFor[F]().NumField())
	require.Len(t, distinct, len(set))
}

// A field that no table has would be ignored, and so widen a bulk action.
func TestEveryFieldOfAFilterIsDeclared(t *testing.T) {
	declaresEachFieldOnce(t, filter.Sagas)
	declaresEachFieldOnce(t, filter.Audit)
}

func TestEveryFilterShowsInTheWordsOfABulkActionsScope(t *testing.T) {
	for _, field := range filter.Sagas {
		require.NotEqual(t, jobtype.Filter{}.String(), alone(field).String(), field.Name)
	}
}

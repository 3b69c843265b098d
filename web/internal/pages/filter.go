package pages

import (
	"context"
	"slices"

	"github.com/oxbow/oxbow/internal/filter"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web/internal/ui"
)

// narrowed reports whether the address sets any of the fields that start folded.
func narrowed(ctx context.Context, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return ui.ViewOf(ctx).Query.Get(name) != "" })
}

// fieldsAndChips names the filters that are typed, and those that are chosen with a chip.
func fieldsAndChips[F any](set filter.Set[F]) (fields, chips []string) {
	for _, one := range set {
		if one.Label != "" {
			fields = append(fields, one.Name)
		} else {
			chips = append(chips, one.Name)
		}
	}
	return fields, chips
}

func anyChip(f jobs.Filter) bool {
	return slices.ContainsFunc(filter.Sagas, func(one filter.Field[jobs.Filter]) bool {
		_, set := one.Value(f)
		return set && one.Label == ""
	})
}

// onlyLink changes what kind of saga the list shows, and keeps the other filters.
func onlyLink(ctx context.Context, name, value string) string {
	changes := []string{"cursor", ""}
	_, chips := fieldsAndChips(filter.Sagas)
	for _, chip := range chips {
		changes = append(changes, chip, "")
	}
	return ui.Here(ctx, append(changes, name, value)...)
}

package store

import (
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/oxbow/oxbow/internal/filter"
)

// conditions are the filters that are set, as SQL, by their reach. Each is empty or starts with AND.
type conditions map[filter.Reach]string

// conditionsOf also returns the arguments, of which a statement need not use all.
func conditionsOf[F any](set filter.Set[F], f F) (conditions, pgx.NamedArgs) {
	c, args := conditions{}, pgx.NamedArgs{}
	for _, one := range set {
		value, isSet := one.Value(f)
		if !isSet {
			continue
		}
		c[one.Reach] += " AND " + one.SQL
		switch one.Kind {
		case filter.Text, filter.Exact, filter.Word, filter.Status:
			value = storable(fmt.Sprint(value))
		case filter.Search:
			text := value.(string)
			id, _, _ := strings.Cut(strings.TrimSpace(text), ":")
			if args[one.Name+"_id"] = ID(id); text != storable(text) {
				value = "" // no saga has that, while one may have the mended text
			}
		case filter.SagaID:
			value = ID(value.(string))
		case filter.Start, filter.End:
			args[one.Name+"_id"] = ID(firstID(value.(time.Time)).String())
		case filter.Version, filter.Flag:
		}
		args[one.Name] = value
	}
	return c, args
}

// ended is what a row of ended must meet, beyond what its index serves.
func (c conditions) ended() string { return c[filter.Tallied] + c[filter.Row] }

// live is the same for a row of live.
func (c conditions) live() string { return c.ended() + c[filter.Live] }

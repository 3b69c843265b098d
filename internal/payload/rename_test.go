package payload

import (
	"math/big"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

type (
	renamedAddr struct{ netip.Addr }
	renamedInt  struct{ big.Int }
)

func TestRenamingATypeThatEncodesItselfBreaksNothing(t *testing.T) {
	type order[Text comparable, Custom any] struct {
		From   Text
		Total  *Custom
		ByHost map[Text][]Custom
	}
	was := reloaded(t, shapeFor[order[netip.Addr, big.Int]](t))
	require.Empty(t, Breaks("the input", was, shapeFor[order[renamedAddr, renamedInt]](t)))
	require.Len(t, Breaks("the input", was, shapeFor[order[int, string]](t)), 3)
}

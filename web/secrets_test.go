package web_test

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/web"
)

// The visitor fails on any reply that holds a secret.
func TestNoPageShowsAPlantedSecret(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	box := s.outbox()
	pages := slices.Concat(s.fill(box), sections)
	_, err := s.pool.Exec(t.Context(), `
		UPDATE oxbow.history SET change = replace(change, 'context deadline exceeded', 'saw `+tokenSecret+`');
		UPDATE oxbow.live SET message = 'saw `+tokenSecret+`' WHERE message LIKE '%deadline exceeded';
		UPDATE oxbow.alerts SET message = 'saw `+tokenSecret+`' WHERE message LIKE '%deadline exceeded%'`)
	require.NoError(t, err)
	v := serve(t, s.client, web.Config{Access: web.Everyone(web.User{Name: "ada", Role: web.Operator}), Outbox: box})
	v.open(pages[0]).says("saw [hidden]")

	pages = append(pages, pages[0]+"/payload", pages[0]+"/payload?step=reserve", "/find?q=order-1044", "/metrics")
	for _, path := range pages {
		v.open(path)
	}
	source, err := os.ReadFile("internal/pages/routes.go")
	require.NoError(t, err)
	routes := regexp.MustCompile(`s\.route\("(.*?)"`).FindAllSubmatch(source, -1)
	require.NotEmpty(t, routes)
	for _, route := range routes {
		matches := regexp.MustCompile("^" + regexp.MustCompile(`:\w+`).ReplaceAllString(string(route[1]), `[^/]+`) + `(\?|$)`)
		require.True(t, slices.ContainsFunc(pages, matches.MatchString), "%s was not opened", route[1])
	}
}

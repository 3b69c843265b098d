//go:build system

package web_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web"
)

var screenshots = flag.String("screenshots", "", "save a picture of every page in this folder")

// The two schemes share their markup, so each size has axe-core run in one of them.
var screens = []struct {
	name, scheme  string
	width, height int64
	audited       bool
}{
	{"desktop", "light", 1280, 800, true},
	{"desktop", "dark", 1280, 800, false},
	{"phone", "dark", 375, 740, true},
	{"phone", "light", 375, 740, false},
}

// inspect checks the page as it stands and with every form unfolded.
func (b *browser) inspect(name string) {
	b.Helper()
	eval[chromedp.Void](b, `document.querySelector("#live:not([hidden])")?.click()`)
	for _, unfolded := range []bool{false, true} {
		for _, screen := range screens {
			if *screenshots == "" && (!screen.audited || !unfolded) {
				continue
			}
			where := fmt.Sprintf("%s-%s-%s%s", name, screen.name, screen.scheme, map[bool]string{true: "-unfolded"}[unfolded])
			b.prefer(screen.scheme)
			b.do(chromedp.EmulateViewport(screen.width, screen.height))
			if unfolded {
				eval[chromedp.Void](b, `document.querySelectorAll("details").forEach((d) => (d.open = true))`)
			}
			if unfolded && screen.audited {
				if found := b.violations(); len(found) > 0 {
					b.Errorf("%s is not accessible: %q", where, found)
				}
				if width := eval[int64](b, "document.documentElement.scrollWidth"); width > screen.width {
					b.Errorf("%s is %d pixels wide", where, width)
				}
			}
			if *screenshots != "" && (!unfolded || screen.audited) {
				require.NoError(b, os.WriteFile(filepath.Join(*screenshots, where+".png"), result(b, chromedp.FullScreenshot(100)), 0o644))
			}
		}
	}
}

func TestEveryFullPageIsAccessibleAndFitsAPhone(t *testing.T) {
	s := newShop(t)
	box := s.outbox()
	paths := append(s.fill(box), sections...)
	b := browse(serve(t, s.client, web.Config{Access: operator, Outbox: box}))
	for i, path := range paths {
		b.load(path)
		b.inspect(fmt.Sprintf("full-%02d", i))
	}

	b.load(stuckCaptures)
	b.goTo(b.click("button", "Preview"))
	b.inspect("preview")
	b.fillIn("Reason", " ")
	b.goTo(b.click("button", "Start on"))
	b.expectComplaint("422")
	b.inspect("refused")
	b.load("/nowhere")
	b.expectComplaint("404")
	b.inspect("missing")

	eval[chromedp.Void](b, `document.querySelector("main").append(document.createElement("input"))`)
	require.NotEmpty(t, b.violations(), "axe-core must notice a field without a label")
}

func TestEveryEmptyPageIsAccessibleAndFitsAPhone(t *testing.T) {
	s := &shop{T: t, pool: ct.Pool(t)}
	b := browse(serve(t, ct.New(t, s.pool, jobs.Config{}), web.Config{Access: viewer, Outbox: s.outbox()}))
	for i, path := range sections {
		b.load(path)
		b.inspect(fmt.Sprintf("empty-%02d", i))
	}
}

// picture saves what the window shows, if pictures were asked for.
func (b *browser) picture(name string) {
	b.Helper()
	if *screenshots != "" {
		require.NoError(b, os.WriteFile(filepath.Join(*screenshots, name+".png"), result(b, chromedp.CaptureScreenshot()), 0o644))
	}
}

func TestEveryPageOfPartsRoundsAndChildrenIsAccessibleAndFitsAPhone(t *testing.T) {
	m := newMarket(t)
	parent, child := m.stuckChild()
	b := browse(serve(t, m.client, web.Config{Access: operator}))
	for name, path := range map[string]string{
		"card": "/sagas/" + m.silentCard(), "parcels": "/sagas/" + m.stuckAfterThePivot(), "dunning": "/sagas/" + m.dunning(), "review": "/sagas/" + m.inReview(),
		"parent": "/sagas/" + parent, "child": "/sagas/" + child, "plan": "/definitions/plan?name=basket",
	} {
		b.load(path)
		b.inspect("parts-" + name)
	}
}

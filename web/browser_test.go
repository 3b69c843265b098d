//go:build system

package web_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/oxbow/oxbow/internal/testkit/pgtest"
)

// browser is Chromium on one server. Tests that use one are not parallel, so
// that only one runs at a time.
type browser struct {
	*visitor
	ctx context.Context

	mu         sync.Mutex
	complaints []string
}

func browse(v *visitor) *browser {
	v.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(2*time.Minute))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	v.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	require.NoError(v, chromedp.Do(ctx), "these tests need Chromium on the PATH, such as Debian's package chromium")

	b, messages := &browser{visitor: v, ctx: ctx}, chromedp.Console(ctx)
	var reading sync.WaitGroup
	reading.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			b.mu.Lock()
			b.complaints = append(b.complaints, message.Text)
			b.mu.Unlock()
		}
	})
	v.Cleanup(func() {
		closeTab()
		reading.Wait()
		require.Empty(v, b.complaints, "the console, which also reports violations of the CSP, must stay empty")
	})
	return b
}

// expectComplaint takes the one message that the console should have by now.
func (b *browser) expectComplaint(words string) {
	b.Helper()
	var got []string
	pgtest.Eventually(b, "the console says "+words, func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		got, b.complaints = b.complaints, nil
		return len(got) > 0
	})
	require.Len(b, got, 1)
	require.Contains(b, got[0], words)
}

func result[T any](b *browser, action chromedp.Action[T]) T {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 2*time.Minute)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	require.NoError(b, err)
	return value
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	result(b, chromedp.Steps(steps...))
}

// goTo takes steps that load a page, and waits for it.
func (b *browser) goTo(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, 2*time.Minute)
	defer cancel()
	_, err := chromedp.RunResponse(ctx, steps...)
	require.NoError(b, err)
}

func (b *browser) load(path string) {
	b.Helper()
	b.goTo(chromedp.Navigate(b.URL + path))
}

func eval[T any](b *browser, script string) T {
	b.Helper()
	return result(b, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

func (b *browser) until(script string) {
	b.Helper()
	pgtest.Eventually(b, script, func() bool { return eval[bool](b, "Boolean("+script+")") })
}

func (b *browser) sees(words string) {
	b.Helper()
	b.until("document.body.innerText.includes(" + strconv.Quote(words) + ")")
}

// click presses the middle of the first element with the tag that shows words.
// It finds the place and not the node, which a live refresh may replace.
func (b *browser) click(tag, words string) chromedp.Action[chromedp.Void] {
	b.Helper()
	at := eval[[]float64](b, fmt.Sprintf(`(() => {
		const found = [...document.querySelectorAll(%q)].find((e) => e.checkVisibility() && (e.innerText || e.ariaLabel || "").includes(%q));
		found?.scrollIntoView({ block: "center" });
		const box = found?.getClientRects()[0];
		return box ? [box.x + box.width / 2, box.y + box.height / 2] : [];
	})()`, tag, words))
	require.Len(b, at, 2, "no %s shows %q", tag, words)
	return chromedp.MouseClickXY(at[0], at[1])
}

// fillIn types into the field with a label.
func (b *browser) fillIn(label, text string) {
	b.Helper()
	b.do(b.click("label > span, label:not(:has(span))", label))
	b.do(chromedp.KeyEvent(text))
}

func (b *browser) prefer(scheme string) {
	b.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(b, err)
}

func (b *browser) disableScripts() {
	b.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	require.NoError(b, err)
}

var axeSource = sync.OnceValues(func() ([]byte, error) {
	return os.ReadFile(filepath.Join("..", ".cache", "axe", "node_modules", "axe-core", "axe.min.js"))
})

// violations runs axe-core on the page as it stands.
func (b *browser) violations() []string {
	b.Helper()
	if !eval[bool](b, `"axe" in window`) {
		source, err := axeSource()
		require.NoError(b, err, "axe-core is missing. From the repository's root, run: npm install --prefix .cache/axe axe-core")
		eval[chromedp.Void](b, string(source))
	}
	// Preloading would fetch the style sheets again, only for a rule that is off.
	return eval[[]string](b, `axe.run({ preload: false, resultTypes: ["violations"] }).then((report) =>
		report.violations.flatMap((rule) => rule.nodes.slice(0, 3).map((node) => rule.id + ": " + node.html + " " + node.failureSummary)))`)
}

package web_test

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	ct "github.com/oxbow/oxbow/internal/testkit/clienttest"
	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web"
)

var (
	operator = web.Everyone(web.User{Name: "on-call", Role: web.Operator})
	viewer   = web.Everyone(web.User{Name: "support", Role: web.Viewer})
)

// visitor uses the pages as a browser without scripts would.
type visitor struct {
	*testing.T
	*httptest.Server
}

func serve(t *testing.T, client *jobs.Client, cfg web.Config) *visitor {
	t.Helper()
	if cfg.Logger == nil {
		cfg.Logger = ct.NewLog(t).Logger()
	}
	handler, err := web.NewHandler(client, cfg)
	require.NoError(t, err)
	return visit(t, handler)
}

func visit(t *testing.T, handler http.Handler) *visitor {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return &visitor{t, server}
}

type page struct {
	*http.Response
	v    *visitor
	HTML string
	root *html.Node
}

// send makes a request with headers given as pairs, and follows redirects.
func (v *visitor) send(method, path, body string, headers ...string) *page {
	v.Helper()
	req, err := http.NewRequestWithContext(v.Context(), method, v.URL+path, strings.NewReader(body))
	require.NoError(v, err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		if req.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			req.Host = headers[i+1]
		}
	}
	return v.do(req)
}

func (v *visitor) do(req *http.Request) *page {
	v.Helper()
	reply, err := v.Client().Do(req)
	require.NoError(v, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(v, err)
	root, err := html.Parse(strings.NewReader(string(body)))
	require.NoError(v, err)
	for _, secret := range []string{cardSecret, tokenSecret} {
		require.NotContains(v, string(body), secret, "%s shows a secret", req.URL)
	}
	return &page{Response: reply, v: v, HTML: string(body), root: root}
}

// open returns a page that must be there.
func (v *visitor) open(path string) *page {
	v.Helper()
	return v.send(http.MethodGet, path, "").is(http.StatusOK)
}

func (p *page) is(status int) *page {
	p.v.Helper()
	require.Equal(p.v, status, p.StatusCode, "%s: %s", p.Request.URL, p.text())
	return p
}

func (p *page) says(phrases ...string) *page {
	p.v.Helper()
	for _, phrase := range phrases {
		require.Contains(p.v, p.text(), phrase)
	}
	return p
}

func (p *page) omits(phrases ...string) *page {
	p.v.Helper()
	for _, phrase := range phrases {
		require.NotContains(p.v, p.text(), phrase)
	}
	return p
}

func (p *page) text() string { return textOf(p.root) }

func textOf(n *html.Node) string {
	var words []string
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			words = append(words, strings.Fields(d.Data)...)
		}
	}
	return strings.Join(words, " ")
}

func attr(n *html.Node, name string) (value string, found bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func elements(n *html.Node, tag string) (found []*html.Node) {
	for d := range n.Descendants() {
		if d.Type == html.ElementNode && d.Data == tag {
			found = append(found, d)
		}
	}
	return found
}

// within narrows a page to the element with an ID.
func (p *page) within(id string) *page {
	p.v.Helper()
	for n := range p.root.Descendants() {
		if value, _ := attr(n, "id"); value == id {
			return &page{Response: p.Response, v: p.v, HTML: p.HTML, root: n}
		}
	}
	require.FailNow(p.v, "no element has the ID "+id, p.text())
	return nil
}

// follow opens the first link whose text holds words.
func (p *page) follow(words string) *page {
	p.v.Helper()
	for _, a := range elements(p.root, "a") {
		if href, _ := attr(a, "href"); strings.Contains(textOf(a), words) {
			return p.v.open(href)
		}
	}
	require.FailNow(p.v, "no link says "+words, p.text())
	return nil
}

// form returns the first form with a button that holds words, and what it would send.
func (p *page) form(words string) (*html.Node, url.Values) {
	p.v.Helper()
	for _, form := range elements(p.root, "form") {
		for _, button := range elements(form, "button") {
			if !strings.Contains(textOf(button), words) {
				continue
			}
			values := url.Values{}
			for _, field := range append(elements(form, "input"), button) {
				name, _ := attr(field, "name")
				value, _ := attr(field, "value")
				kind, _ := attr(field, "type")
				if _, checked := attr(field, "checked"); name != "" && (checked || kind != "checkbox" && kind != "radio") {
					values.Add(name, value)
				}
			}
			for _, area := range elements(form, "textarea") {
				if name, _ := attr(area, "name"); area.FirstChild != nil {
					values.Set(name, area.FirstChild.Data)
				}
			}
			return form, values
		}
	}
	require.FailNow(p.v, "no button says "+words, p.text())
	return nil, nil
}

// press sends a button's form, with fields typed in as pairs of name and value.
func (p *page) press(button string, typed ...string) *page {
	p.v.Helper()
	form, values := p.form(button)
	changes := url.Values{}
	for i := 0; i < len(typed); i += 2 {
		changes.Add(typed[i], typed[i+1])
	}
	maps.Copy(values, changes)
	action, _ := attr(form, "action")
	if method, _ := attr(form, "method"); method != "post" {
		return p.v.send(http.MethodGet, action+"?"+values.Encode(), "")
	}
	return p.v.send(http.MethodPost, action, values.Encode())
}

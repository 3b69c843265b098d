package saga

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Mermaid draws the plan as a Mermaid flowchart. A pivot is a hexagon, a wait for a
// signal a flag and a choice a diamond. Fan-outs, parts and rounds are frames. Dotted
// lines lead to undos and reminders, and on from a part that was given up.
func (p *Plan) Mermaid() string {
	c := &chart{}
	c.WriteString("flowchart TD\n")
	title := []string{fmt.Sprintf("%s v%d", p.Name, p.Version)}
	if p.LockTTL > 0 {
		title = append(title, "takes locks for "+brief(p.LockTTL))
	}
	if p.Deadline > 0 {
		title = append(title, "deadline "+brief(p.Deadline))
	}
	last := c.sequence(p.Nodes, onFrom(c.box("([%s])", nil, title...)))
	if p.Finally != nil {
		last = onFrom(c.box("[%s]", last, FinallyStep, "on every ending"))
	}
	c.box("([%s])", last, "done")
	return c.String() + c.edges.String()
}

// chart keeps edges for the end: naming a box inside a frame would pull it in.
type chart struct {
	strings.Builder
	edges        strings.Builder
	boxes, depth int
	// afterPivot is set inside a part whose pivot counts only there.
	afterPivot bool
}

// arrow leaves a box or a frame for whatever is drawn next.
type arrow struct{ from, line string }

const solid, dotted = "-->", "-.->"

func onFrom(id string) []arrow { return []arrow{{id, solid}} }

func labelled(id, line, text string) []arrow { return []arrow{{id, line + "|" + label(text) + "|"}} }

func (c *chart) line(format string, args ...any) {
	fmt.Fprintf(c, "%s%s\n", strings.Repeat("    ", c.depth+1), fmt.Sprintf(format, args...))
}

func (c *chart) id() string {
	c.boxes++
	return fmt.Sprintf("n%d", c.boxes)
}

func (c *chart) point(arrows []arrow, to string) {
	for _, a := range arrows {
		fmt.Fprintf(&c.edges, "    %s %s %s\n", a.from, a.line, to)
	}
}

// box draws lines of text in an outline, and points after at it.
func (c *chart) box(outline string, after []arrow, lines ...string) string {
	id := c.id()
	c.line("%s"+outline, id, label(lines...))
	c.point(after, id)
	return id
}

// frame draws nodes in sequence under a title.
func (c *chart) frame(title string, nodes []PlanNode, after []arrow) (id string, ends []arrow) {
	id = c.id()
	c.line("subgraph %s [%s]", id, label(title))
	c.depth++
	ends = c.sequence(nodes, after)
	c.depth--
	c.line("end")
	return id, ends
}

// sequence draws nodes at the end of after, and returns the arrows that leave them.
func (c *chart) sequence(nodes []PlanNode, after []arrow) []arrow {
	for _, node := range nodes {
		after = c.node(node, after)
	}
	return after
}

func (c *chart) node(node PlanNode, after []arrow) (ends []arrow) {
	switch node.Kind {
	case KindSequence:
		return c.sequence(node.Nodes, after)
	case KindParallel:
		if len(after) > 1 {
			after = onFrom(c.box("((%s))", after, "join"))
		}
		for _, branch := range node.Nodes {
			ends = append(ends, c.node(branch, after)...)
		}
		return ends
	case KindForEach:
		_, ends = c.frame(fmt.Sprintf("%s: each item, %d at a time", node.Name, node.Concurrency), node.Nodes, after)
		return ends
	case KindTry:
		return c.part(node, after)
	case KindIf:
		id := c.box("{%s}", after, node.Name)
		return slices.Concat(c.sequence(node.Nodes, labelled(id, solid, "yes")), c.sequence(node.Else, labelled(id, solid, "no")))
	case KindRepeat:
		rounds, ends := c.frame(fmt.Sprintf("%s: rounds, up to %d", node.Name, node.Limit), node.Nodes, after)
		id := c.box("{%s}", ends, "another round")
		c.point(labelled(id, solid, "yes"), rounds)
		return labelled(id, solid, "no")
	default:
		return onFrom(c.step(node, after))
	}
}

func (c *chart) part(node PlanNode, after []arrow) []arrow {
	title := "try " + node.Name
	for i, wait := range node.Again {
		if i == 0 {
			title += ", again after " + brief(wait)
		} else {
			title += ", " + brief(wait)
		}
	}
	if node.OrFail {
		title += ", or fail"
	}
	outer := c.afterPivot
	c.afterPivot = outer || node.AfterPivot
	id, ends := c.frame(title, node.Nodes, after)
	if c.afterPivot = outer; node.OrFail {
		return ends
	}
	return slices.Concat(ends, c.sequence(node.Else, labelled(id, dotted, "given up")))
}

func (c *chart) step(node PlanNode, after []arrow) string {
	outline, lines := "[%s]", []string{node.Name}
	add := func(has bool, line string) {
		if has {
			lines = append(lines, line)
		}
	}
	switch node.Kind {
	case KindPivot:
		outline = "{{%s}}"
		add(!c.afterPivot, "pivot: point of no return")
		add(c.afterPivot, "pivot of its part")
	case KindAwait:
		outline, lines = ">%s]", append(lines, "waits up to "+brief(node.Within)+" for a signal")
	case KindRetriable:
		lines = append(lines, "retriable")
	case KindNoUndo:
		lines = append(lines, "no undo")
	default:
	}
	add(node.Child != "", "runs the child "+node.Child)
	add(node.Default, "then takes its default")
	add(node.ReadOnly, "only reads")
	add(node.When, "if its condition holds")
	add(node.Delay > 0, "after "+brief(node.Delay))
	add(node.NotBefore, "not before its time")
	id := c.box(outline, after, lines...)
	if node.Kind == KindCompensatable {
		undo := []string{"undo " + node.Name}
		if node.UndoChild != "" {
			undo = append(undo, "runs the child "+node.UndoChild)
		}
		c.box("(%s)", []arrow{{id, dotted}}, undo...)
	}
	for _, reminder := range node.Nodes {
		c.step(reminder, labelled(id, dotted, "still waiting after "+brief(reminder.After)))
	}
	return id
}

// label writes as an entity whatever Mermaid, Markdown or HTML might act on.
func label(lines ...string) string {
	var b strings.Builder
	b.WriteByte('"')
	for i, line := range lines {
		if i > 0 {
			b.WriteString("<br/>")
		}
		for _, r := range line {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" -:,.", r) {
				b.WriteRune(r)
			} else {
				fmt.Fprintf(&b, "#%d;", r)
			}
		}
	}
	return b.String() + `"`
}

// brief writes 48h for 48h0m0s.
func brief(d time.Duration) string {
	text := d.String()
	if d >= time.Minute && d%time.Minute == 0 {
		text = strings.TrimSuffix(text, "0s")
	}
	if d >= time.Hour && d%time.Hour == 0 {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

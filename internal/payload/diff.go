package payload

import (
	"fmt"
	"strings"
)

// Breaks lists what a value of the shape wasRoot would lose as one of nowRoot.
// what names the value, as in "the input".
func Breaks(what string, wasRoot, nowRoot *Shape) (breaks []string) {
	add := func(format string, args ...any) { breaks = append(breaks, fmt.Sprintf(format, args...)) }
	place := func(path string) string {
		if path == "" {
			return what
		}
		return strings.TrimPrefix(path, ".") + " in " + what
	}
	compared := map[[2]*Shape]bool{}
	var compare func(path string, was, now *Shape)
	compare = func(path string, was, now *Shape) {
		was, now = wasRoot.resolve(was), nowRoot.resolve(now)
		if compared[[2]*Shape{was, now}] {
			return
		}
		compared[[2]*Shape{was, now}] = true
		if wasRoot.form(was) != nowRoot.form(now) {
			add("%s was %s and is now %s", place(path), wasRoot.describe(was), nowRoot.describe(now))
			return
		}
		if was.Type == ShapeNullable {
			compare(path, was.Elem, now.Elem)
		} else if was.Elem != nil {
			compare(path+"[]", was.Elem, now.Elem)
		}
		for _, field := range was.Fields {
			if i := now.field(field.Name); i >= 0 && now.Fields[i].Name == field.Name {
				compare(path+pathTo(field.Name), field.Shape, now.Fields[i].Shape)
			} else {
				add("%s was removed", place(path+pathTo(field.Name)))
			}
		}
	}
	compare("", wasRoot, nowRoot)
	return breaks
}

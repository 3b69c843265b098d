package store

import (
	"strconv"
	"strings"
	"sync"
)

// section is some common table expressions of the commit statement, with their
// arguments numbered from $1. A batch leaves out the sections it has no rows
// for, since Postgres pays for each even when it is empty.
type section struct {
	sql  string
	args []any
}

// composed caches each combination of sections that has been used.
var composed sync.Map

// maxSections is the number of sections that there are.
const maxSections = 20

// compose joins sections into a WITH clause before tail.
func compose(sections []section, tail string) (string, []any) {
	var key [maxSections]string
	var args []any
	for i, s := range sections {
		key[i], args = s.sql, append(args, s.args...)
	}
	if sql, ok := composed.Load(key); ok {
		return sql.(string), args
	}
	parts, offset := make([]string, len(sections)), 0
	for i, s := range sections {
		var renumber []string
		for n := len(s.args); n >= 1; n-- { // longest first, so that $1 does not match in $10
			renumber = append(renumber, "$"+strconv.Itoa(n), "$"+strconv.Itoa(n+offset))
		}
		parts[i], offset = strings.NewReplacer(renumber...).Replace(s.sql), offset+len(s.args)
	}
	sql := "WITH " + strings.Join(parts, ",") + "\n" + tail
	composed.Store(key, sql)
	return sql, args
}

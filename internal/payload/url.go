package payload

import (
	"regexp"
	"strings"
)

// urlStart finds the end of a scheme, or a query that is quoted without one.
var urlStart = regexp.MustCompile(`[A-Za-z0-9]://|\?[\w.%\[\]-]+=`)

// markURLs marks the user name, the password and the query values of each URL in text, and the credentials in its path.
func markURLs(text string, mark func(from, to int)) {
	markPaths(text, mark)
	// Of URLs that run together, only those before an @ that is not yet passed can have a user.
	end, lastAt, passed := 0, 0, 0
	for _, match := range urlStart.FindAllStringIndex(text, -1) {
		from := match[0]
		if from >= end {
			end = urlEnd(text, from)
			lastAt = from + strings.LastIndexByte(text[from:end], '@')
			markQuery(text[:end], from, mark)
		}
		if text[from] != '?' && passed <= match[1] && match[1] < lastAt {
			passed = markUser(text[:end], match[1], mark)
		}
	}
}

// urlEnd finds where the URL around from stops. One in quotes may hold spaces.
func urlEnd(text string, from int) int {
	stops := " \t\r\n\"<>`"
	if before := strings.LastIndexAny(text[:from], stops); before >= 0 && text[before] == '"' && strings.Contains(text[from:], `"`) {
		stops = "\r\n\""
	}
	end := len(text)
	if at := strings.IndexAny(text[from:], stops); at >= 0 {
		end = from + at
	}
	return from + max(len(strings.TrimRight(text[from:end], `.,:;)'\`)), 1)
}

var hostAndPort = regexp.MustCompile(`^(\[.*\]|[^:]*)(:\d+)?(,.*)?$`)

// markUser returns where the user and password end.
func markUser(text string, from int, mark func(from, to int)) int {
	rest := text[from:]
	authority := rest
	// What is no host has a password with a character that should have been escaped.
	if at := strings.IndexAny(rest, "/?# "); at >= 0 && hostAndPort.MatchString(rest[strings.LastIndexByte(rest[:at], '@')+1:at]) {
		authority = rest[:at]
	}
	at := strings.LastIndexByte(authority, '@')
	mark(from, from+at)
	return from + at
}

// markQuery takes a fragment's pairs too, since OAuth puts tokens there.
func markQuery(text string, from int, mark func(from, to int)) {
	for {
		at := strings.IndexAny(text[from:], "?&#")
		if at < 0 {
			return
		}
		from += at + 1
		pair := text[from:]
		if at := strings.IndexAny(pair, "&#"); at >= 0 {
			pair = pair[:at]
		}
		if name, value, named := strings.Cut(pair, "="); named && strings.Trim(value, "=") != "" {
			mark(from+len(name)+1, from+len(pair))
		} else if text[from-1] == '?' && (!named || value != "") {
			mark(from, from+len(pair))
		}
		from += len(pair)
	}
}

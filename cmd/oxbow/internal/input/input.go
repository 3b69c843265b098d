// Package input reads the CLI's files and the values that may hold passwords.
// Its errors quote none of what they read but names and times.
package input

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/oxbow/oxbow/jobs"
	"github.com/oxbow/oxbow/web"
	"github.com/oxbow/oxbow/web/console"
)

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", jobs.ErrInvalid, fmt.Sprintf(format, args...))
}

// Database reads a connection string, in either of Postgres's two forms.
func Database(address string) (*pgxpool.Config, error) {
	address = console.Trim(address)
	// Quotes survive in an env file that Docker or cmd.exe reads.
	for _, quote := range []string{`"`, `'`} {
		if strings.HasPrefix(address, quote) {
			address = strings.TrimSuffix(address[1:], quote)
		}
	}
	// Part of such a password would be taken for a host or a database, and be named in errors.
	scheme, rest, isURL := strings.Cut(address, "://")
	isURL = isURL && !strings.Contains(scheme, "=")
	if credentials := rest[:max(0, strings.LastIndex(rest, "@"))]; isURL && strings.Contains(credentials, ":") && strings.ContainsAny(credentials, "@/?#") {
		return nil, invalid("it is unclear where the password in the database URL ends; in a name, password or setting write @ as %%40, / as %%2F, ? as %%3F and # as %%23")
	}
	config, err := pgxpool.ParseConfig(address)
	if err != nil || isURL && scheme != "postgres" && scheme != "postgresql" {
		return nil, invalid("the database URL cannot be read, or names a file or setting that cannot be used; " +
			"write it like postgres://user@host/database?sslmode=require, and percent-encode special characters in a password")
	}
	return config, nil
}

// shortestPassword is what stands against guessing, since nothing limits attempts.
const shortestPassword = 12

// Accounts reads lines of name:role:password. Blank lines and those that start with # are skipped.
func Accounts(text string) ([]web.Account, error) {
	var accounts []web.Account
	taken := map[string]bool{}
	for i, line := range strings.Split(text, "\n") {
		if line = console.Trim(line); line == "" || line[0] == '#' {
			continue
		}
		name, rest, _ := strings.Cut(line, ":")
		role, password, _ := strings.Cut(rest, ":")
		account := web.Account{Name: console.Trim(name), Role: web.Role(strings.ToLower(console.Trim(role))), Password: console.Trim(password)}
		switch {
		case account.Name == "" || account.Role != web.Operator && account.Role != web.Viewer:
			return nil, invalid("line %d must read name:operator:password or name:viewer:password, in UTF-8", i+1)
		case strings.Contains(line, "\r"):
			return nil, invalid("line %d holds a carriage return; end lines with LF or CRLF", i+1)
		case len(account.Password) < shortestPassword:
			return nil, invalid("the password on line %d is too short; use %d characters or more", i+1, shortestPassword)
		case taken[strings.ToLower(account.Name)]:
			return nil, invalid("line %d repeats an earlier name; keep one", i+1)
		}
		accounts, taken[strings.ToLower(account.Name)] = append(accounts, account), true
	}
	if len(accounts) == 0 {
		return nil, invalid("there is no account; add a line such as name:operator:password")
	}
	return accounts, nil
}

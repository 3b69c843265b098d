package schema

import (
	"fmt"
	"strings"
)

// Script is SQL to run in a transaction of its own.
type Script struct{ Name, SQL string }

// patientSQL gives way to writers as Up does, under a tool that would not try again.
const patientSQL = `DO $patiently$
DECLARE
    wait integer := %d;
    usual text := current_setting('lock_timeout');
BEGIN
    LOOP
        BEGIN
            PERFORM set_config('lock_timeout', wait::text, true);
            EXECUTE $migration$

%s
$migration$;
            EXIT;
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            PERFORM pg_sleep(%d * wait / 1000.0);
            wait := least(2 * wait, %d);
        END;
    END LOOP;
    PERFORM set_config('lock_timeout', usual, true);
END
$patiently$;
`

// Scripts returns what Up would run on an empty database.
func (s Set) Scripts() ([]Script, error) {
	name, err := Name(s.Schema)
	if err != nil {
		return nil, err
	}
	steps := s.pending(contents{})
	if err := unavailable(steps); err != nil {
		return nil, err
	}
	scripts := []Script{{"schema", Expand(ledgerSQL, name)}, {"upgrades", Expand(upgradesSQL, name)}}
	for _, next := range steps {
		sql := next.sql(name)
		if !next.original() {
			sql = fmt.Sprintf(patientSQL, firstLockWait.Milliseconds(), sql, restPerWait, lastLockWait.Milliseconds())
		}
		scripts = append(scripts, Script{next.name(), sql})
	}
	return scripts, nil
}

type step struct {
	line string
	Migration
}

func (s step) name() string { return fmt.Sprintf("%s_%03d_%s", s.line, s.Version, s.Name) }

// original reports whether the step was in the first release. Those make the
// tables, so nothing else is using them yet.
func (s step) original() bool { return s.Oldest == "" }

// sql records the migration first, so that a second run stops before it starts.
// It ends on a semicolon even if the file does not, so that scripts can be joined.
func (s step) sql(schema string) string {
	body := strings.TrimSpace(s.SQL)
	if !strings.HasSuffix(body, ";") {
		body += "\n;"
	}
	return Expand(s.recordSQL()+"\n"+body+"\n", schema)
}

func unavailable(steps []step) error {
	for _, s := range steps {
		if s.Unavailable != nil {
			return s.Unavailable
		}
	}
	return nil
}

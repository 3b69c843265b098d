version: "2"

run:
  build-tags: [system]
  allow-parallel-runners: true
  relative-path-mode: cfg

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - unconvert
    - usestdlibvars
    - wastedassign

  exclusions:
    presets: [std-error-handling]
    rules:
      # A helper that returns a response closes it in t.Cleanup, where the linter cannot see.
      - path: _test\.go
        linters: [bodyclose]
      # A plumbing.Hidden is reached through its promoted methods, which the linter does not follow.
      - path: (saga|jobs/jobconfig)/
        text: (field|type) (typed|loan|marks|sealed|timing|unencodable) is unused
        linters: [unused]

  settings:
    errcheck:
      exclude-functions:
        - (github.com/jackc/pgx/v5.Tx).Rollback
    nolintlint:
      require-explanation: true
      require-specific: true
    # The floors, lowest first. Each imports only those before it, and tests may import anything.
    depguard:
      rules:
        payload:
          list-mode: strict
          files: ["${config-path}/internal/payload/**", "${config-path}/internal/address/**", "${config-path}/internal/usercode/**", "!$test"]
          allow:
            - $gostd
        plumbing:
          list-mode: strict
          files: ["${config-path}/internal/plumbing/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/internal/payload$
        saga:
          list-mode: strict
          files: ["${config-path}/saga/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/internal/payload$
            - github.com/oxbow/oxbow/internal/address$
            - github.com/oxbow/oxbow/internal/usercode$
            - github.com/oxbow/oxbow/internal/plumbing$
        admission:
          list-mode: strict
          files: ["${config-path}/internal/admission/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/saga$
        plan:
          list-mode: strict
          files: ["${config-path}/internal/plan/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/internal/payload$
            - github.com/oxbow/oxbow/internal/address$
            - github.com/oxbow/oxbow/internal/usercode$
            - github.com/oxbow/oxbow/internal/plumbing$
            - github.com/oxbow/oxbow/saga$
        jobtype:
          list-mode: strict
          files: ["${config-path}/jobs/jobtype/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/saga$
            - github.com/oxbow/oxbow/internal/plan$
        jobconfig:
          list-mode: strict
          files: ["${config-path}/jobs/jobconfig/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/internal/plumbing$
            - github.com/oxbow/oxbow/saga$
            - github.com/oxbow/oxbow/jobs/jobtype$
            - github.com/jackc/pgx/v5
            - go.opentelemetry.io/otel
        machine:
          list-mode: strict
          files: ["${config-path}/internal/machine/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/internal/admission$
            - github.com/oxbow/oxbow/internal/payload$
            - github.com/oxbow/oxbow/internal/address$
            - github.com/oxbow/oxbow/internal/usercode$
            - github.com/oxbow/oxbow/internal/plumbing$
            - github.com/oxbow/oxbow/saga$
            - github.com/oxbow/oxbow/internal/plan$
            - github.com/oxbow/oxbow/jobs/jobtype$
        filter:
          list-mode: strict
          files: ["${config-path}/internal/filter/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/saga$
            - github.com/oxbow/oxbow/jobs/jobtype$
            - github.com/oxbow/oxbow/internal/machine$
        schema-and-tracing:
          list-mode: strict
          files: ["${config-path}/internal/schema/**", "${config-path}/internal/tracing/**", "!$test"]
          allow:
            - $gostd
            - github.com/jackc/pgx/v5
            - go.opentelemetry.io/otel
        called-side:
          list-mode: strict
          files: ["${config-path}/db/participant/**", "${config-path}/db/outbox/**", "${config-path}/db/internal/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/internal/payload$
            - github.com/oxbow/oxbow/internal/address$
            - github.com/oxbow/oxbow/internal/usercode$
            - github.com/oxbow/oxbow/internal/plumbing$
            - github.com/oxbow/oxbow/saga$
            - github.com/oxbow/oxbow/internal/schema$
            - github.com/oxbow/oxbow/internal/tracing$
            - github.com/oxbow/oxbow/db/internal/
            - github.com/jackc/pgx/v5
            - go.opentelemetry.io/otel
            - github.com/google/uuid
        migrations:
          list-mode: strict
          files: ["${config-path}/migrations/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/internal/schema$
            - github.com/oxbow/oxbow/db/participant$
            - github.com/oxbow/oxbow/db/outbox$
            - github.com/jackc/pgx/v5
            - github.com/riverqueue/river
        store:
          list-mode: strict
          files: ["${config-path}/db/store/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/internal/admission$
            - github.com/oxbow/oxbow/internal/payload$
            - github.com/oxbow/oxbow/internal/address$
            - github.com/oxbow/oxbow/internal/usercode$
            - github.com/oxbow/oxbow/internal/plumbing$
            - github.com/oxbow/oxbow/saga$
            - github.com/oxbow/oxbow/internal/plan$
            - github.com/oxbow/oxbow/jobs/jobtype$
            - github.com/oxbow/oxbow/internal/machine$
            - github.com/oxbow/oxbow/internal/filter$
            - github.com/oxbow/oxbow/internal/schema$
            - github.com/oxbow/oxbow/internal/tracing$
            - github.com/oxbow/oxbow/db/internal/
            - github.com/jackc/pgx/v5
            - github.com/riverqueue/river
            - github.com/google/uuid
        jobs:
          list-mode: strict
          files: ["${config-path}/jobs/**", "!${config-path}/jobs/jobtype/**", "!${config-path}/jobs/jobconfig/**", "!${config-path}/jobs/sagatest/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/internal/admission$
            - github.com/oxbow/oxbow/internal/payload$
            - github.com/oxbow/oxbow/internal/address$
            - github.com/oxbow/oxbow/internal/usercode$
            - github.com/oxbow/oxbow/internal/plumbing$
            - github.com/oxbow/oxbow/saga$
            - github.com/oxbow/oxbow/internal/plan$
            - github.com/oxbow/oxbow/jobs/jobtype$
            - github.com/oxbow/oxbow/internal/machine$
            - github.com/oxbow/oxbow/internal/filter$
            - github.com/oxbow/oxbow/internal/schema$
            - github.com/oxbow/oxbow/internal/tracing$
            - github.com/oxbow/oxbow/db/participant$
            - github.com/oxbow/oxbow/db/outbox$
            - github.com/oxbow/oxbow/migrations$
            - github.com/oxbow/oxbow/db/store$
            - github.com/oxbow/oxbow/jobs$
            - github.com/oxbow/oxbow/jobs/jobconfig$
            - github.com/oxbow/oxbow/jobs/internal/
            - github.com/jackc/pgx/v5
            - github.com/riverqueue/river
            - go.opentelemetry.io/otel
            - github.com/google/uuid
            - github.com/netresearch/go-cron
            - golang.org/x/sync
        sagatest:
          list-mode: strict
          files: ["${config-path}/jobs/sagatest/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/internal/payload$
            - github.com/oxbow/oxbow/internal/address$
            - github.com/oxbow/oxbow/internal/usercode$
            - github.com/oxbow/oxbow/internal/plumbing$
            - github.com/oxbow/oxbow/saga$
            - github.com/oxbow/oxbow/internal/plan$
            - github.com/oxbow/oxbow/jobs/jobtype$
            - github.com/oxbow/oxbow/internal/machine$
            - github.com/oxbow/oxbow/migrations$
            - github.com/oxbow/oxbow/jobs$
            - github.com/oxbow/oxbow/jobs/jobconfig$
            - github.com/oxbow/oxbow/jobs/internal/
            - github.com/oxbow/oxbow/internal/postgres$
            - github.com/oxbow/oxbow/internal/testkit/pgtest$
            - github.com/jackc/pgx/v5
        remote:
          list-mode: strict
          files: ["${config-path}/web/remote/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/internal/payload$
            - github.com/oxbow/oxbow/internal/address$
            - github.com/oxbow/oxbow/internal/usercode$
            - github.com/oxbow/oxbow/internal/plumbing$
            - github.com/oxbow/oxbow/saga$
            - github.com/oxbow/oxbow/internal/tracing$
            - github.com/oxbow/oxbow/db/participant$
            - github.com/jackc/pgx/v5
            - go.opentelemetry.io/otel
            - github.com/google/uuid
        web:
          list-mode: strict
          files: ["${config-path}/web/**", "!${config-path}/web/remote/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/internal/payload$
            - github.com/oxbow/oxbow/internal/address$
            - github.com/oxbow/oxbow/internal/usercode$
            - github.com/oxbow/oxbow/internal/plumbing$
            - github.com/oxbow/oxbow/saga$
            - github.com/oxbow/oxbow/internal/plan$
            - github.com/oxbow/oxbow/jobs/jobtype$
            - github.com/oxbow/oxbow/internal/machine$
            - github.com/oxbow/oxbow/internal/filter$
            - github.com/oxbow/oxbow/internal/schema$
            - github.com/oxbow/oxbow/db/outbox$
            - github.com/oxbow/oxbow/migrations$
            - github.com/oxbow/oxbow/db/store$
            - github.com/oxbow/oxbow/jobs$
            - github.com/oxbow/oxbow/web/console$
            - github.com/oxbow/oxbow/web/internal/
            - github.com/labstack/echo/v4
            - github.com/a-h/templ
            - github.com/prometheus/
            - go.opentelemetry.io/otel
            - github.com/google/uuid
            - golang.org/x/text
        cmd:
          list-mode: strict
          files: ["${config-path}/cmd/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/internal/payload$
            - github.com/oxbow/oxbow/internal/address$
            - github.com/oxbow/oxbow/internal/usercode$
            - github.com/oxbow/oxbow/internal/plumbing$
            - github.com/oxbow/oxbow/saga$
            - github.com/oxbow/oxbow/internal/plan$
            - github.com/oxbow/oxbow/jobs/jobtype$
            - github.com/oxbow/oxbow/internal/machine$
            - github.com/oxbow/oxbow/internal/filter$
            - github.com/oxbow/oxbow/internal/postgres$
            - github.com/oxbow/oxbow/db/participant$
            - github.com/oxbow/oxbow/db/outbox$
            - github.com/oxbow/oxbow/migrations$
            - github.com/oxbow/oxbow/db/store$
            - github.com/oxbow/oxbow/jobs$
            - github.com/oxbow/oxbow/web$
            - github.com/oxbow/oxbow/web/console$
            - github.com/oxbow/oxbow/web/remote$
            - github.com/oxbow/oxbow/cmd/oxbow/internal/
            - github.com/jackc/pgx/v5
            - github.com/spf13/
            - github.com/mattn/go-isatty
            - golang.org/x/sync
        # This also holds for a package that has no rule of its own yet.
        internal-never-imports-upward:
          list-mode: lax
          files: ["${config-path}/internal/**", "!${config-path}/internal/testkit/**", "!$test"]
          allow:
            - github.com/oxbow/oxbow/jobs/jobtype$
          deny:
            - {pkg: github.com/oxbow/oxbow/db, desc: it lies above internal/}
            - {pkg: github.com/oxbow/oxbow/migrations, desc: it lies above internal/}
            - {pkg: github.com/oxbow/oxbow/jobs, desc: it lies above internal/}
            - {pkg: github.com/oxbow/oxbow/web, desc: it lies above internal/}
            - {pkg: github.com/oxbow/oxbow/cmd, desc: it lies above internal/}
            - {pkg: github.com/oxbow/oxbow/internal/testkit, desc: it lies above internal/}
        no-test-code-in-applications:
          list-mode: lax
          files: ["$all", "!${config-path}/internal/testkit/**", "!${config-path}/jobs/sagatest/**", "!${config-path}/bench/**", "!$test"]
          deny:
            - {pkg: testing, desc: applications link this package}

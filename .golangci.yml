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

  settings:
    errcheck:
      exclude-functions:
        - (github.com/jackc/pgx/v5.Tx).Rollback
    nolintlint:
      require-explanation: true
      require-specific: true
    # What each layer may import. Tests may import anything.
    depguard:
      rules:
        saga:
          list-mode: strict
          files: ["${config-path}/saga/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/internal/payload
            - github.com/oxbow/oxbow/internal/address
            - github.com/oxbow/oxbow/internal/usercode
        machine:
          list-mode: strict
          files: ["${config-path}/internal/machine/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/saga
            - github.com/oxbow/oxbow/internal/payload
            - github.com/oxbow/oxbow/internal/address
            - github.com/oxbow/oxbow/internal/plan
        migrations:
          list-mode: strict
          files: ["${config-path}/migrations/**", "!$test"]
          allow:
            - $gostd
            - github.com/jackc/pgx/v5
            - github.com/riverqueue/river
            - github.com/oxbow/oxbow/internal/schema
            - github.com/oxbow/oxbow/db/participant
            - github.com/oxbow/oxbow/db/outbox
        store:
          list-mode: strict
          files: ["${config-path}/db/**", "!${config-path}/db/participant/**", "!${config-path}/db/outbox/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/saga
            - github.com/oxbow/oxbow/internal/
            - github.com/oxbow/oxbow/db/internal/
            - github.com/jackc/pgx/v5
            - github.com/riverqueue/river
            - go.opentelemetry.io/otel
            - github.com/google/uuid
        called-side:
          list-mode: strict
          files: ["${config-path}/db/participant/**", "${config-path}/db/outbox/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/saga
            - github.com/oxbow/oxbow/internal/
            - github.com/oxbow/oxbow/db/internal/
            - github.com/oxbow/oxbow/db/participant
            - github.com/oxbow/oxbow/db/outbox
            - github.com/jackc/pgx/v5
            - go.opentelemetry.io/otel
            - github.com/google/uuid
        jobs:
          list-mode: strict
          files: ["${config-path}/jobs/**", "!${config-path}/jobs/sagatest/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/saga
            - github.com/oxbow/oxbow/internal/
            - github.com/oxbow/oxbow/migrations
            - github.com/oxbow/oxbow/db
            - github.com/oxbow/oxbow/jobs$
            - github.com/oxbow/oxbow/jobs/internal
            - github.com/jackc/pgx/v5
            - github.com/riverqueue/river
            - go.opentelemetry.io/otel
            - github.com/google/uuid
            - golang.org/x/sync
        sagatest:
          list-mode: strict
          files: ["${config-path}/jobs/sagatest/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/saga
            - github.com/oxbow/oxbow/internal/
            - github.com/oxbow/oxbow/migrations
            - github.com/oxbow/oxbow/db
            - github.com/oxbow/oxbow/jobs
            - github.com/jackc/pgx/v5
            - github.com/riverqueue/river
            - go.opentelemetry.io/otel
            - github.com/google/uuid
            - golang.org/x/sync
        web:
          list-mode: strict
          files: ["${config-path}/web/**", "!${config-path}/web/remote/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/saga
            - github.com/oxbow/oxbow/internal/
            - github.com/oxbow/oxbow/migrations
            - github.com/oxbow/oxbow/db
            - github.com/oxbow/oxbow/jobs$
            - github.com/oxbow/oxbow/web
            - github.com/labstack/echo/v4
            - github.com/a-h/templ
            - github.com/prometheus/
            - go.opentelemetry.io/otel
            - github.com/google/uuid
            - golang.org/x/sync
        remote:
          list-mode: strict
          files: ["${config-path}/web/remote/**", "!$test"]
          allow:
            - $gostd
            - github.com/oxbow/oxbow/saga
            - github.com/oxbow/oxbow/internal/
            - github.com/oxbow/oxbow/db/participant
            - github.com/oxbow/oxbow/web/remote
            - github.com/jackc/pgx/v5
            - go.opentelemetry.io/otel
            - github.com/google/uuid
        no-test-code-in-applications:
          list-mode: lax
          files: ["${config-path}/saga/**", "${config-path}/migrations/**", "${config-path}/db/**", "${config-path}/jobs/**", "${config-path}/web/**", "${config-path}/internal/machine/**", "!${config-path}/jobs/sagatest/**", "!$test"]
          deny:
            - pkg: testing
              desc: applications link this package
            - pkg: github.com/oxbow/oxbow/internal/testkit/pgtest
              desc: applications link this package
            - pkg: github.com/oxbow/oxbow/internal/postgres
              desc: applications bring their own Postgres

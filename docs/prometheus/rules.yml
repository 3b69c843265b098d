# Alert rules for Oxbow. Every process reports the same gauges, so each rule takes
# their max. Add the labels that tell your installations apart to each `by`.
groups:
  - name: oxbow
    rules:
      - alert: OxbowSagasStuck
        expr: max by (schema, saga, step) (oxbow_step_sagas{status="stuck"}) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.saga }}: {{ $value }} stuck at {{ $labels.step }}. Open the resolution queue."

      - alert: OxbowSagasOverdue
        expr: sum by (schema, saga) (max by (schema, saga, version) (oxbow_sagas_overdue)) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.saga }}: {{ $value }} overdue. See which step they are at."

      - alert: OxbowAnswerContradicted
        expr: max by (schema, saga) (oxbow_alerts_open{kind="contradicted"}) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.saga }}: a service contradicted a settled outcome. Reconcile it, then acknowledge the alert."

      - alert: OxbowTicksNotStarting
        expr: max by (schema, saga) (oxbow_alerts_open{kind="schedule"}) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.saga }}: scheduled ticks are not starting. List the schedules that are held or late."

      # This also fires when no worker is left to raise Oxbow's own alert.
      - alert: OxbowVersionUnserved
        expr: |
          max by (schema, saga, version) (oxbow_sagas{status=~"running|compensating|stuck"}) > 0
          and max by (schema, saga, version) (oxbow_workers) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.saga }} v{{ $labels.version }} has unfinished sagas and no worker. Start one that has its code."

      - alert: OxbowRollbacksHigh
        expr: |
          max by (schema, saga, step) (oxbow_step_compensation_ratio) > 0.25
          and on (schema) sum by (schema) (max by (schema, status) (oxbow_recent_sagas)) >= 20
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.saga }}: {{ $labels.step }} rolled back {{ $value | humanizePercentage }} of the last hour's sagas."

      # Counters are per process, so these are summed.
      - alert: OxbowStepFailing
        expr: |
          sum by (schema, saga, step) (rate(oxbow_step_attempts_total{outcome=~"unknown|no_effect"}[5m]))
          / sum by (schema, saga, step) (rate(oxbow_step_attempts_total[5m])) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.saga }}: {{ $value | humanizePercentage }} of the attempts at {{ $labels.step }} get no answer."

      - alert: OxbowBreakerOpen
        expr: max by (schema, service) (oxbow_service_state{state="open"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Calls to {{ $labels.service }} are held because it keeps failing."

      - alert: OxbowOutboxBehind
        expr: max by (schema) (oxbow_outbox_oldest_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "An event has waited {{ $value | humanizeDuration }} for the broker. Check the relay and the parked events."

      - alert: OxbowAlertsUndelivered
        expr: max by (schema) (oxbow_alerts_failing_seconds) > 600
        labels: {severity: critical}
        annotations:
          summary: "OnAlert has been failing for {{ $value | humanizeDuration }}. Its errors are in the log."

      - alert: OxbowDatabaseAtRisk
        expr: max by (schema, check) (oxbow_warning{check=~"durability|snapshots"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.check }} check fails. Run `oxbow doctor`."

      # Without this, an outage would silence all of the above.
      - alert: OxbowMetricsMissing
        expr: max by (schema) (oxbow_up) == 0 or absent(oxbow_up)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No process can report on Oxbow's database."

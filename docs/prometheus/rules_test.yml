# Run with: promtool test rules rules_test.yml
# Each case has a series that must fire, and one that must not or a time when it must stop.
rule_files: [rules.yml]
evaluation_interval: 1m
tests:
  - name: four processes report seven stuck sagas, and then none
    interval: 1m
    input_series:
      - {series: 'oxbow_step_sagas{instance="a", saga="checkout", step="capture", status="stuck"}', values: 7x4 0x4}
      - {series: 'oxbow_step_sagas{instance="b", saga="checkout", step="capture", status="stuck"}', values: 7x4 0x4}
      - {series: 'oxbow_step_sagas{instance="c", saga="checkout", step="capture", status="stuck"}', values: 7x4 0x4}
      - {series: 'oxbow_step_sagas{instance="d", saga="checkout", step="capture", status="stuck"}', values: 7x4 0x4}
      - {series: 'oxbow_step_sagas{instance="a", saga="checkout", step="ship", status="running"}', values: 9x9}
    alert_rule_test:
      - alertname: OxbowSagasStuck
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, saga: checkout, step: capture}
            exp_annotations: {summary: "checkout: 7 stuck at capture. Open the resolution queue."}
      - {alertname: OxbowSagasStuck, eval_time: 5m}

  - name: overdue sagas add up over versions and not over processes
    interval: 1m
    input_series:
      - {series: 'oxbow_sagas_overdue{instance="a", saga="checkout", version="1"}', values: 2x6 0}
      - {series: 'oxbow_sagas_overdue{instance="b", saga="checkout", version="1"}', values: 2x6 0}
      - {series: 'oxbow_sagas_overdue{instance="a", saga="checkout", version="2"}', values: 3x6 0}
    alert_rule_test:
      - {alertname: OxbowSagasOverdue, eval_time: 4m}
      - alertname: OxbowSagasOverdue
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, saga: checkout}
            exp_annotations: {summary: "checkout: 5 overdue. See which step they are at."}
      - {alertname: OxbowSagasOverdue, eval_time: 7m}

  - name: a contradiction fires until it is acknowledged
    interval: 1m
    input_series:
      - {series: 'oxbow_alerts_open{saga="checkout", kind="contradicted"}', values: 1 0}
      - {series: 'oxbow_alerts_open{saga="checkout", kind="stuck"}', values: 1 1}
    alert_rule_test:
      - alertname: OxbowAnswerContradicted
        eval_time: 0m
        exp_alerts:
          - exp_labels: {severity: critical, saga: checkout}
            exp_annotations: {summary: "checkout: a service contradicted a settled outcome. Reconcile it, then acknowledge the alert."}
      - {alertname: OxbowAnswerContradicted, eval_time: 1m}

  - name: ticks that are not starting fire until they do
    interval: 1m
    input_series:
      - {series: 'oxbow_alerts_open{saga="renewal", kind="schedule"}', values: 1 0}
    alert_rule_test:
      - alertname: OxbowTicksNotStarting
        eval_time: 0m
        exp_alerts:
          - exp_labels: {severity: critical, saga: renewal}
            exp_annotations: {summary: "renewal: scheduled ticks are not starting. List the schedules that are held or late."}
      - {alertname: OxbowTicksNotStarting, eval_time: 1m}

  - name: only a version with unfinished sagas needs a worker
    interval: 1m
    input_series:
      - {series: 'oxbow_sagas{saga="checkout", version="1", status="completed"}', values: 9x5}
      - {series: 'oxbow_workers{saga="checkout", version="1"}', values: 0x5}
      - {series: 'oxbow_sagas{saga="checkout", version="2", status="running"}', values: 9x5}
      - {series: 'oxbow_workers{saga="checkout", version="2"}', values: 0x3 1x1}
    alert_rule_test:
      - alertname: OxbowVersionUnserved
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, saga: checkout, version: "2"}
            exp_annotations: {summary: "checkout v2 has unfinished sagas and no worker. Start one that has its code."}
      - {alertname: OxbowVersionUnserved, eval_time: 4m}

  - name: a high rollback rate needs enough sagas to mean something
    interval: 1m
    input_series:
      - {series: 'oxbow_step_compensation_ratio{schema="busy", saga="checkout", step="capture"}', values: 0.5x20}
      - {series: 'oxbow_step_compensation_ratio{schema="busy", saga="checkout", step="reserve"}', values: 0.1x20}
      - {series: 'oxbow_recent_sagas{schema="busy", status="completed"}', values: 40x20}
      - {series: 'oxbow_step_compensation_ratio{schema="quiet", saga="checkout", step="capture"}', values: 1x20}
      - {series: 'oxbow_recent_sagas{schema="quiet", status="compensated"}', values: 1x20}
    alert_rule_test:
      - alertname: OxbowRollbacksHigh
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, schema: busy, saga: checkout, step: capture}
            exp_annotations: {summary: "checkout: capture rolled back 50% of the last hour's sagas."}

  - name: attempts add up over processes, and a refusal is an answer
    interval: 1m
    input_series:
      - {series: 'oxbow_step_attempts_total{instance="a", saga="checkout", step="ship", outcome="unknown"}', values: 0+30x20}
      - {series: 'oxbow_step_attempts_total{instance="b", saga="checkout", step="ship", outcome="done"}', values: 0+10x20}
      - {series: 'oxbow_step_attempts_total{instance="a", saga="checkout", step="capture", outcome="failed"}', values: 0+30x20}
    alert_rule_test:
      - alertname: OxbowStepFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, saga: checkout, step: ship}
            exp_annotations: {summary: "checkout: 75% of the attempts at ship get no answer."}

  - name: an open breaker fires and a pause does not
    interval: 1m
    input_series:
      - {series: 'oxbow_service_state{service="payments", state="open"}', values: 1x6}
      - {series: 'oxbow_service_state{service="post", state="open"}', values: 0x6}
      - {series: 'oxbow_service_state{service="post", state="paused"}', values: 1x6}
    alert_rule_test:
      - alertname: OxbowBreakerOpen
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, service: payments}
            exp_annotations: {summary: "Calls to payments are held because it keeps failing."}

  - name: the outbox and the pager fall behind
    interval: 1m
    input_series:
      - {series: oxbow_outbox_oldest_seconds, values: 0+60x12}
      - {series: oxbow_alerts_failing_seconds, values: 0+60x12}
    alert_rule_test:
      - {alertname: OxbowOutboxBehind, eval_time: 10m}
      - alertname: OxbowOutboxBehind
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "An event has waited 12m 0s for the broker. Check the relay and the parked events."}
      - {alertname: OxbowAlertsUndelivered, eval_time: 10m}
      - alertname: OxbowAlertsUndelivered
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "OnAlert has been failing for 12m 0s. Its errors are in the log."}

  - name: an old snapshot fires and a paused version does not
    interval: 1m
    input_series:
      - {series: 'oxbow_warning{check="snapshots"}', values: 1x11}
      - {series: 'oxbow_warning{check="paused"}', values: 1x11}
    alert_rule_test:
      - alertname: OxbowDatabaseAtRisk
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, check: snapshots}
            exp_annotations: {summary: "The snapshots check fails. Run `oxbow doctor`."}

  - name: one process that can report is enough
    interval: 1m
    input_series:
      - {series: 'oxbow_up{instance="a"}', values: 0x15 stale}
      - {series: 'oxbow_up{instance="b"}', values: 1x7 0x7 stale}
    alert_rule_test:
      - {alertname: OxbowMetricsMissing, eval_time: 7m}
      - &missing
        alertname: OxbowMetricsMissing
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No process can report on Oxbow's database."}
      - {<<: *missing, eval_time: 30m}

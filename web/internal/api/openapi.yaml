openapi: 3.0.3
info:
  title: Oxbow
  version: "1"
  description: >-
    Enqueue, inspect and resolve sagas. The host application decides who may call: viewers may GET, and operators may
    also POST. Secrets in inputs and outputs read "[hidden]". Replies may gain fields.
servers:
  - url: .
paths:
  /openapi.yaml:
    get:
      operationId: getOpenAPI
      summary: This file
      responses:
        "200": {description: OK, content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Problem"}
  /sagas:
    get:
      operationId: listSagas
      summary: List sagas, newest first
      parameters:
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/step"
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/retrying"
        - $ref: "#/components/parameters/overdue"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/SummaryPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: enqueue
      summary: Start a saga, or return the one with this ref and input
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Enqueue"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /sagas/{id}:
    get:
      operationId: getSaga
      summary: Read a saga
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /sagas/{id}/story:
    get:
      operationId: getStory
      summary: Read a saga with its history, its legal actions and its notes
      description: Past about 4 MiB of large results, a remark stands in for each of the rest. Reading the saga itself gives them all.
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Story"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /sagas/{id}/wait:
    get:
      operationId: wait
      summary: Return a saga once it is finished or stuck, or as it stands at the timeout
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/timeout"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /sagas/{id}/cancel:
    post:
      operationId: cancel
      summary: Roll a saga back unless it is too late
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Cancel"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/CancelResult"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /sagas/{id}/resolve:
    post:
      operationId: resolve
      summary: Carry out a decision about a saga
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Resolution"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /sagas/{id}/signal:
    post:
      operationId: signal
      summary: Give a payload to a step that awaits it
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Signal"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /sagas/{id}/break-lock:
    post:
      operationId: breakLock
      summary: Take the locks of a saga away
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/BreakLock"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /settle:
    post:
      operationId: settle
      summary: Answer the call that was sent under a key
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Settlement"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /queue:
    get:
      operationId: getQueue
      summary: Group the stuck and overdue sagas, oldest first
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Queue"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /queue/entries:
    get:
      operationId: listQueueEntries
      summary: List the stories of stuck sagas, or of those that match, oldest first
      parameters:
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/q"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/version"
        - $ref: "#/components/parameters/status"
        - $ref: "#/components/parameters/step"
        - $ref: "#/components/parameters/code"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/retrying"
        - $ref: "#/components/parameters/overdue"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/StoryPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /notes:
    post:
      operationId: addNote
      summary: Leave a note on a saga or a group
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewNote"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /owners:
    post:
      operationId: assign
      summary: Say who is looking after a saga or a group
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Owner"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /bulks:
    get:
      operationId: listBulks
      summary: List the bulk actions that were started, newest first
      parameters:
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/BulkPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: previewBulk
      summary: Preview a bulk action, which fixes its sagas and changes none
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/BulkRequest"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/BulkPreview"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /bulks/{number}:
    get:
      operationId: getBulk
      summary: Read the progress of a bulk action
      parameters:
        - $ref: "#/components/parameters/number"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Bulk"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /bulks/{number}/items:
    get:
      operationId: listBulkItems
      summary: List what became of each saga
      parameters:
        - $ref: "#/components/parameters/number"
        - $ref: "#/components/parameters/result"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/BulkItemPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /bulks/{number}/start:
    post:
      operationId: startBulk
      summary: Start a preview, within an hour of making it
      parameters:
        - $ref: "#/components/parameters/number"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/BulkStart"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Bulk"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /bulks/{number}/stop:
    post:
      operationId: stopBulk
      summary: Stop a bulk action
      parameters:
        - $ref: "#/components/parameters/number"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Reason"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Bulk"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /stats:
    get:
      operationId: getStats
      summary: Read the overview
      parameters:
        - $ref: "#/components/parameters/window"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Stats"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /doctor:
    get:
      operationId: doctor
      summary: Check the installation
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/CheckPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /definitions:
    get:
      operationId: listDefinitions
      summary: List the stored versions
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/DefinitionPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /definitions/pause:
    post:
      operationId: pauseDefinition
      summary: Stop workers from starting the steps of a saga
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/DefinitionSwitch"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /definitions/resume:
    post:
      operationId: resumeDefinition
      summary: End a pause
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/DefinitionSwitch"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /workers:
    get:
      operationId: listWorkers
      summary: List the started clients
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/WorkerPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /audit:
    get:
      operationId: listAudit
      summary: List who did what and why, newest first
      parameters:
        - $ref: "#/components/parameters/saga"
        - $ref: "#/components/parameters/actor"
        - $ref: "#/components/parameters/via"
        - $ref: "#/components/parameters/action"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/AuditEntryPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /locks:
    get:
      operationId: listLocks
      summary: List holders and waiters, by key
      parameters:
        - $ref: "#/components/parameters/prefix"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/LockPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /alerts:
    get:
      operationId: listAlerts
      summary: List open alerts, oldest first
      parameters:
        - $ref: "#/components/parameters/saga"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/cleared"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/AlertPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /alerts/{number}/acknowledge:
    post:
      operationId: acknowledgeAlert
      summary: Close an alert about a contradicted answer, a restore or a taken ref
      parameters:
        - $ref: "#/components/parameters/number"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Reason"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /restore:
    get:
      operationId: getRestore
      summary: Say whether the database is a copy that may have lost writes
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/OpenRestore"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: declareRestore
      summary: Report a copy that Postgres cannot tell from the original, such as a disk snapshot
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Reason"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/OpenRestore"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /restore/{number}/nothing-lost:
    post:
      operationId: confirmNothingLost
      summary: Confirm that the copy has every write of the original, so that its sagas may roll back again
      parameters:
        - $ref: "#/components/parameters/number"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Reason"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /waiting:
    get:
      operationId: listWaiting
      summary: List the lines of jobs that wait, and what each waits for
      parameters:
        - $ref: "#/components/parameters/name"
        - {name: tenant, in: query, schema: {type: string}, description: "A whole name, in which every space counts"}
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/WaitingLinePage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services:
    get:
      operationId: listServices
      summary: List the health of each service
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/ServicePage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /services/pause:
    post:
      operationId: pauseService
      summary: Hold all calls to a service
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/ServiceSwitch"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /services/resume:
    post:
      operationId: resumeService
      summary: Let the held calls through gradually
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/ServiceSwitch"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /schedules:
    get:
      operationId: listSchedules
      summary: List schedules, by ID
      parameters:
        - $ref: "#/components/parameters/prefix"
        - $ref: "#/components/parameters/name"
        - {name: state, in: query, schema: {$ref: "#/components/schemas/ScheduleState"}}
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/SchedulePage"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: schedule
      summary: Start a saga at each tick. The same again changes nothing, and another takes the place of the one with this ID
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewSchedule"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /schedules/one:
    get:
      operationId: getSchedule
      summary: Read a schedule with its input
      parameters:
        - {name: id, in: query, required: true, schema: {type: string}, description: "The schedule's ID, in which every space counts"}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Schedule"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /schedules/pause:
    post:
      operationId: pauseSchedule
      summary: Start no more ticks of a schedule until it is resumed
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/ScheduleSwitch"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /schedules/resume:
    post:
      operationId: resumeSchedule
      summary: End a pause, and skip or start the ticks that have passed
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/ScheduleResumption"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /schedules/remove:
    post:
      operationId: unschedule
      summary: Remove a schedule. No tick starts afterwards, and sagas that have started end as usual
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/ScheduleSwitch"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /outbox:
    get:
      operationId: getOutboxLag
      summary: Read how far behind the relay is
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/OutboxLag"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /outbox/events:
    get:
      operationId: listOutboxEvents
      summary: List events whose last attempt failed, oldest first
      parameters:
        - $ref: "#/components/parameters/parked"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/OutboxEventPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /outbox/decisions:
    get:
      operationId: listOutboxDecisions
      summary: List what operators did to events, newest first
      parameters:
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/OutboxDecisionPage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /outbox/retry:
    post:
      operationId: retryParkedEvents
      summary: Try every parked event again
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Reason"}}}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Retried"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /outbox/events/{number}/retry:
    post:
      operationId: retryEvent
      summary: Try one event again
      parameters:
        - $ref: "#/components/parameters/number"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Reason"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
  /outbox/events/{number}/discard:
    post:
      operationId: discardEvent
      summary: Give an event up, and let the rest of its key go on
      parameters:
        - $ref: "#/components/parameters/number"
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Reason"}}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Problem"}
components:
  responses:
    Problem: {description: A refusal or a failure, content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}, description: "A saga's ID"}
    number: {name: number, in: path, required: true, schema: {type: integer, format: int64}, description: "The ID or number, as listed"}
    q: {name: q, in: query, schema: {type: string}, description: "A saga's ID, a step's key or a whole ref, in which every space counts"}
    name: {name: name, in: query, schema: {type: string}}
    version: {name: version, in: query, schema: {type: integer, format: int64}}
    status: {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
    step: {name: step, in: query, schema: {type: string}}
    code: {name: code, in: query, schema: {type: string}, description: "The code of the cause"}
    retrying: {name: retrying, in: query, schema: {type: boolean}, description: "Only true narrows the list, so false is refused"}
    overdue: {name: overdue, in: query, schema: {type: boolean}, description: "Only true narrows the list, so false is refused"}
    cursor: {name: cursor, in: query, schema: {type: string}, description: "The next of the page before"}
    limit: {name: limit, in: query, schema: {type: integer, format: int64}, description: "By default 50, and at most 500"}
    timeout: {name: timeout, in: query, schema: {type: string}, description: "Such as 30s, the default. At most 5m"}
    group: {name: group, in: query, schema: {type: string}, description: "A group's ID, in place of a filter"}
    result: {name: result, in: query, schema: {type: string, enum: [pending, done, stale, needs_force, refused, skipped]}}
    window: {name: window, in: query, schema: {type: string, enum: [1h, 24h, 7d, 30d]}}
    saga: {name: saga, in: query, schema: {type: string}, description: "A saga's ID"}
    actor: {name: actor, in: query, schema: {type: string}}
    via: {name: via, in: query, schema: {type: string}}
    action: {name: action, in: query, schema: {type: string}}
    prefix: {name: prefix, in: query, schema: {type: string}}
    kind: {name: kind, in: query, schema: {$ref: "#/components/schemas/AlertKind"}}
    cleared: {name: cleared, in: query, schema: {type: boolean}, description: "Include alerts that have cleared"}
    parked: {name: parked, in: query, schema: {type: boolean}, description: "Leave out events that are still being retried"}
    from: {name: from, in: query, schema: {type: string}, description: "A time such as 2030-01-31T14:05:00Z, 2030-01-31 or 2h ago. UTC unless it has an offset"}
    to: {name: to, in: query, schema: {type: string}, description: "Like from, and not included. A date alone includes that day"}
  schemas:
    JSON: {nullable: true, description: Any JSON value}
    Action: {type: string, enum: [retry, mark_done, mark_not_done, cancel, abandon]}
    BulkAction: {type: string, enum: [retry, force_retry, mark_done, mark_not_done, cancel, abandon]}
    AlertKind: {type: string, enum: [stuck, overdue, contradicted, restored, unserved, schedule, ref_taken, outbox]}
    Status: {type: string, enum: [running, compensating, stuck, completed, compensated, abandoned]}
    Priority: {type: integer, minimum: -1, maximum: 1, description: "-1 is low, 0 normal and 1 high"}
    AskedPriority:
      description: A number or its word, by default normal
      oneOf: [{type: integer, minimum: -1, maximum: 1}, {type: string, enum: [low, normal, high]}]
    Reason:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: {type: string}
    Cancel:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: {type: string}
        revision: {type: integer, format: int64, description: "As you last saw it. Send it whenever a person decides from what they read"}
    Enqueue:
      type: object
      additionalProperties: false
      required: [name, ref, input]
      properties:
        name: {type: string}
        version: {type: integer, format: int64, description: "By default the highest that is served"}
        ref: {type: string}
        input: {$ref: "#/components/schemas/JSON"}
        start_at: {type: string, description: "A time with its zone, such as 2030-01-31T14:05:00Z, or a delay such as 2h"}
        tenant: {type: string, description: "Whose work it is, in up to 255 bytes. Tenants take turns"}
        priority: {$ref: "#/components/schemas/AskedPriority"}
    Resolution:
      type: object
      additionalProperties: false
      required: [action, revision, reason]
      properties:
        action: {$ref: "#/components/schemas/Action"}
        revision: {type: integer, format: int64, description: "As you last saw it"}
        reason: {type: string}
        step: {type: string, description: "Needed when several are stuck"}
        output: {$ref: "#/components/schemas/JSON"}
        force: {type: boolean}
        allow_empty: {type: boolean, description: "Take an output that is empty, or whose ID is. Without it that is empty_output"}
    Signal:
      type: object
      additionalProperties: false
      required: [name, payload]
      properties:
        name: {type: string, description: "The wait's step ID. In a fan-out or a round that has its index, as in approve.1"}
        payload: {$ref: "#/components/schemas/JSON"}
    BreakLock:
      type: object
      additionalProperties: false
      required: [key, reason]
      properties:
        key: {type: string}
        reason: {type: string}
    Settlement:
      type: object
      additionalProperties: false
      required: [key, outcome]
      properties:
        key: {type: string}
        outcome: {type: string, enum: [done, failed]}
        output: {$ref: "#/components/schemas/JSON"}
        allow_empty: {type: boolean, description: "Take an output that is empty, or whose ID is. Without it that is empty_output"}
        code: {type: string}
        message: {type: string}
    NewNote:
      type: object
      additionalProperties: false
      required: [subject, text]
      properties:
        subject: {type: string, description: "The ID of a saga or a group"}
        text: {type: string}
    Owner:
      type: object
      additionalProperties: false
      required: [subject, owner]
      properties:
        subject: {type: string, description: "The ID of a saga or a group"}
        owner: {type: string, description: "Empty for nobody"}
    BulkRequest:
      type: object
      additionalProperties: false
      required: [action]
      properties:
        action: {$ref: "#/components/schemas/BulkAction"}
        sagas: {type: array, items: {$ref: "#/components/schemas/Seen"}}
        group: {type: string}
        filter: {type: object, additionalProperties: {$ref: "#/components/schemas/JSON"}, description: "The filter parameters of GET /sagas. Give one of sagas, group and filter"}
    BulkStart:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: {type: string}
        rate: {type: number, description: "Sagas a second, by default 20"}
        output: {$ref: "#/components/schemas/JSON"}
        allow_empty: {type: boolean, description: "Take an output that is empty, or whose ID is. Without it that is empty_output"}
    DefinitionSwitch:
      type: object
      additionalProperties: false
      required: [name, reason]
      properties:
        name: {type: string}
        version: {type: integer, format: int64, description: "By default all"}
        reason: {type: string}
    NewSchedule:
      type: object
      additionalProperties: false
      required: [id, cron, name, input, reason]
      properties:
        id: {type: string, description: "Each saga's ref is this, @ and the tick in UTC"}
        cron: {type: string, description: "Five fields; @hourly, @daily, @weekly, @monthly or @yearly; or an interval such as @every 90m"}
        zone: {type: string, description: "An IANA name, by default UTC"}
        anchor: {type: string, description: "A time with its zone, such as 2030-01-31T14:05:00Z. Nothing starts before it, and an @ expression counts from it"}
        latest_only: {type: boolean, description: "Of the ticks that were missed, start only the newest"}
        name: {type: string}
        version: {type: integer, format: int64, description: "By default the highest that is served at each tick"}
        tenant: {type: string, description: "Whose work it is, in up to 255 bytes. Tenants take turns"}
        priority: {$ref: "#/components/schemas/AskedPriority"}
        input: {$ref: "#/components/schemas/JSON"}
        reason: {type: string}
    ScheduleSwitch:
      type: object
      additionalProperties: false
      required: [id, reason]
      properties:
        id: {type: string}
        reason: {type: string}
    ScheduleResumption:
      type: object
      additionalProperties: false
      required: [id, missed, reason]
      properties:
        id: {type: string}
        missed: {type: string, enum: [skip, start], description: "What becomes of the ticks that have passed and not started"}
        reason: {type: string}
    ServiceSwitch:
      type: object
      additionalProperties: false
      required: [name, reason]
      properties:
        name: {type: string}
        reason: {type: string}
    Problem:
      type: object
      required: [type, title, status, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer, format: int64}
        detail: {type: string, description: "The cause and the remedy"}
        code: {type: string, enum: [unauthorized, forbidden, malformed, no_route, not_found, stale, conflict, too_late, needs_force, unknown_saga, unknown_signal, wrong_shape, empty_output, over_limit, invalid, unavailable, internal]}
    Cause:
      type: object
      required: [code]
      properties:
        step: {type: string}
        code: {type: string}
        message: {type: string}
    Run:
      type: object
      required: [id, name, ref, version, status, revision, input, created_at, start_at, updated_at]
      properties:
        id: {type: string}
        name: {type: string}
        ref: {type: string}
        version: {type: integer, format: int64}
        status: {$ref: "#/components/schemas/Status"}
        cause: {$ref: "#/components/schemas/Cause"}
        revision: {type: integer, format: int64, description: "Rises with every change"}
        input: {$ref: "#/components/schemas/JSON"}
        outputs: {type: object, additionalProperties: {$ref: "#/components/schemas/JSON"}, description: "By step ID"}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        owed: {type: array, items: {type: string}}
        undecided: {type: array, items: {type: string}, description: "Steps that are owed only if a condition holds, a part is given up or another round is asked for. Check that before doing one by hand"}
        dropped: {type: array, items: {$ref: "#/components/schemas/DroppedPart"}, description: "The parts that were given up, or whose latest round was"}
        tenant: {type: string}
        priority: {$ref: "#/components/schemas/Priority"}
        parent: {type: string, description: "For a child, the key of the call that started it. That begins with its parent's ID"}
        created: {type: boolean, description: "In the answer to an enqueue, that this request made the saga"}
        rolling_back: {type: boolean}
        past_pivot: {type: boolean}
        cancel_pending: {type: boolean}
        restored: {type: boolean, description: "It was unfinished at a restore, and may have done more than is shown"}
        overdue: {type: boolean}
        trace: {type: string}
        created_at: {type: string, format: date-time}
        start_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
        ended_at: {type: string, format: date-time}
    DroppedPart:
      type: object
      required: [id, cause]
      properties:
        id: {type: string, description: "As a step's"}
        cause: {$ref: "#/components/schemas/Cause"}
        earlier_round: {type: boolean, description: "It lies in a round that another has followed"}
    Step:
      type: object
      required: [id, name, state, key, attempts]
      properties:
        id: {type: string, description: "Its name, then an index from 0 for each fan-out and round around it, as in ticket.3"}
        name: {type: string}
        state: {type: string, enum: [running, waiting, stuck, done, failed, skipped, unsent, unknown, undoing, undone, dropped, stopped], description: "A part that was given up is dropped, and a group that was cut short is stopped. An If is done if its condition held, and skipped if not"}
        undo: {type: boolean}
        key: {type: string}
        attempts: {type: integer, format: int64}
        in_doubt: {type: boolean}
        first_sent: {type: string, format: date-time}
        next_at: {type: string, format: date-time}
        last_error: {type: string}
        cause: {$ref: "#/components/schemas/Cause"}
        items: {type: integer, format: int64}
        rounds: {type: integer, format: int64, description: "How many a Repeat, or a Try with Again, has begun"}
        earlier_round: {type: boolean, description: "It lies in a round that another has followed"}
        undone_by_part: {type: boolean, description: "A part undid it, and not the saga's rollback"}
        child: {type: string, description: "The ID of the saga that its action started"}
        undo_child: {type: string, description: "The ID of the saga that its undo started"}
    Summary:
      type: object
      required: [id, name, version, ref, status, revision, created_at, since]
      properties:
        id: {type: string}
        name: {type: string}
        version: {type: integer, format: int64}
        ref: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        revision: {type: integer, format: int64}
        step: {type: string}
        code: {type: string}
        message: {type: string}
        waiting: {type: boolean}
        retrying: {type: boolean}
        overdue: {type: boolean}
        created_at: {type: string, format: date-time}
        since: {type: string, format: date-time, description: "When the step became due, or the saga stuck or ended"}
        ended_at: {type: string, format: date-time}
    Story:
      type: object
      required: [run, plan, history, choices, now, account, notes]
      properties:
        run: {$ref: "#/components/schemas/Run"}
        plan: {$ref: "#/components/schemas/Plan"}
        history: {type: array, items: {$ref: "#/components/schemas/Event"}}
        choices: {type: array, items: {$ref: "#/components/schemas/Choice"}, description: "The actions that are legal now"}
        now: {type: string, format: date-time}
        damaged: {type: boolean, description: "Part of the stored history cannot be read, so the rest may mislead"}
        account: {$ref: "#/components/schemas/Account"}
        owner: {type: string}
        notes: {type: array, items: {$ref: "#/components/schemas/Note"}}
    Event:
      type: object
      required: [revision, at, kind]
      properties:
        revision: {type: integer, format: int64}
        at: {type: string, format: date-time}
        kind: {type: string, description: "One of call, late_answer, settled, contradicted, lost, held, waiting_for_code, cancel, rollback, part_rollback, round, else, dropped, child, stuck, overdue, resolved, lock_lost, restored and ended. For child, code is its name and message its ID"}
        step: {type: string}
        op: {type: string, description: "What was asked, such as do, undo, undo_by_key, probe, when, items, accept, not_before or child"}
        outcome: {type: string}
        attempt: {type: integer, format: int64, description: "For the kind round, how many rounds the part has begun"}
        started_at: {type: string, format: date-time}
        next_at: {type: string, format: date-time}
        code: {type: string}
        message: {type: string}
        actor: {type: string}
        output: {$ref: "#/components/schemas/JSON"}
    Choice:
      type: object
      required: [action, effect]
      properties:
        action: {$ref: "#/components/schemas/Action"}
        step: {type: string}
        undo: {type: boolean}
        effect: {type: string}
        needs_output: {type: boolean}
        needs_force: {type: boolean}
    Account:
      type: object
      required: [headline, known, in_doubt, owed]
      properties:
        headline: {type: string}
        known: {type: array, items: {type: string}}
        in_doubt: {type: array, items: {type: string}}
        owed: {type: array, items: {type: string}}
        undecided: {type: array, items: {type: string}, description: "About steps that may never be owed"}
        path: {type: array, items: {type: string}, description: "The way that it took: its parent, parts given up, rounds, branches, defaults and children"}
    Note:
      type: object
      required: [at, actor, text]
      properties:
        at: {type: string, format: date-time}
        actor: {type: string}
        text: {type: string}
    Plan:
      type: object
      required: [name, version, input, nodes]
      properties:
        name: {type: string}
        version: {type: integer, format: int64}
        input: {$ref: "#/components/schemas/Shape"}
        nodes: {type: array, items: {$ref: "#/components/schemas/PlanNode"}}
        finally: {$ref: "#/components/schemas/PlanNode"}
        deadline: {type: integer, format: int64, description: Nanoseconds}
        lock_ttl: {type: integer, format: int64, description: Nanoseconds}
    PlanNode:
      type: object
      required: [kind]
      properties:
        kind: {type: string, enum: [compensatable, no_undo, pivot, retriable, await, sequence, parallel, for_each, try, if, repeat]}
        name: {type: string}
        id: {type: string, description: "Stands for the name of a group that has none"}
        nodes: {type: array, items: {$ref: "#/components/schemas/PlanNode"}, description: "A group's members, or a wait's reminders"}
        else: {type: array, items: {$ref: "#/components/schemas/PlanNode"}, description: "The other path of a try or an if"}
        output: {$ref: "#/components/schemas/Shape"}
        timeout: {type: integer, format: int64, description: Nanoseconds}
        deadline: {type: integer, format: int64, description: Nanoseconds}
        key_ttl: {type: integer, format: int64, description: Nanoseconds}
        delay: {type: integer, format: int64, description: Nanoseconds}
        within: {type: integer, format: int64, description: Nanoseconds}
        retry: {$ref: "#/components/schemas/Policy"}
        undo_retry: {$ref: "#/components/schemas/Policy"}
        probe: {type: boolean}
        undo_by_key: {type: boolean}
        when: {type: boolean}
        service: {type: string}
        concurrency: {type: integer, format: int64}
        not_before: {type: boolean}
        read_only: {type: boolean}
        child: {type: string, description: "The saga that the action is, as in `payout v1`"}
        undo_child: {type: string, description: "The saga that the undo is"}
        default: {type: boolean, description: "The wait takes a default if no signal comes"}
        after: {type: integer, format: int64, description: "A reminder's nanoseconds from the start of its wait"}
        again: {type: array, items: {type: integer, format: int64}, description: "A try's nanoseconds before each further round"}
        limit: {type: integer, format: int64, description: "The most rounds of a repeat"}
        or_fail: {type: boolean}
        after_pivot: {type: boolean, description: "The try is a small saga of its own, whose pivot counts only there"}
    Policy:
      type: object
      required: [max_attempts, initial, max]
      properties:
        max_attempts: {type: integer, format: int64}
        initial: {type: integer, format: int64, description: Nanoseconds}
        max: {type: integer, format: int64, description: Nanoseconds}
        ride_out: {type: integer, format: int64, description: Nanoseconds}
    Shape:
      type: object
      required: [type]
      properties:
        type: {type: string}
        name: {type: string}
        secret: {type: boolean}
        fields: {type: array, items: {$ref: "#/components/schemas/Field"}}
        key: {$ref: "#/components/schemas/Shape"}
        elem: {$ref: "#/components/schemas/Shape"}
        length: {type: integer, format: int64}
        zero: {description: "How a type that encodes itself spells its zero value"}
        ref: {type: integer, format: int64}
        shared: {type: array, items: {$ref: "#/components/schemas/Shape"}}
    Field:
      type: object
      required: [name, shape]
      properties:
        name: {type: string}
        shape: {$ref: "#/components/schemas/Shape"}
        secret: {type: boolean}
    Queue:
      type: object
      required: [stuck, overdue]
      properties:
        stuck: {type: array, items: {$ref: "#/components/schemas/Group"}}
        overdue: {type: array, items: {$ref: "#/components/schemas/Group"}}
        overdue_at_least: {type: boolean}
        more_groups: {type: integer, format: int64}
    Group:
      type: object
      required: [id, name, step, status, count, first, latest, notes]
      properties:
        id: {type: string}
        name: {type: string}
        step: {type: string}
        code: {type: string}
        status: {$ref: "#/components/schemas/Status"}
        count: {type: integer, format: int64}
        first: {type: string, format: date-time}
        latest: {type: string, format: date-time}
        message: {type: string}
        owner: {type: string}
        notes: {type: array, items: {$ref: "#/components/schemas/Note"}}
    Seen:
      type: object
      required: [id, revision]
      properties:
        id: {type: string}
        revision: {type: integer, format: int64}
    Bulk:
      type: object
      required: [id, state, action, scope, actor, rate, total, done, stale, needs_force, refused, remaining, created_at]
      properties:
        id: {type: integer, format: int64}
        state: {type: string, enum: [previewed, running, stopped, done]}
        action: {$ref: "#/components/schemas/BulkAction"}
        scope: {type: string}
        actor: {type: string}
        reason: {type: string}
        rate: {type: number}
        total: {type: integer, format: int64}
        done: {type: integer, format: int64}
        stale: {type: integer, format: int64}
        needs_force: {type: integer, format: int64}
        refused: {type: integer, format: int64}
        remaining: {type: integer, format: int64}
        stopped_by: {type: string}
        created_at: {type: string, format: date-time}
        started_at: {type: string, format: date-time}
        ended_at: {type: string, format: date-time}
    BulkItem:
      type: object
      required: [saga_id, revision, result]
      properties:
        saga_id: {type: string}
        ref: {type: string}
        revision: {type: integer, format: int64}
        result: {type: string, enum: [pending, done, stale, needs_force, refused, skipped]}
        message: {type: string}
    BulkPreview:
      type: object
      required: [bulk, checked, ready, stale, needs_force, refused, sample]
      properties:
        bulk: {$ref: "#/components/schemas/Bulk"}
        more: {type: boolean, description: "The filter matches more than one bulk action takes"}
        checked: {type: integer, format: int64, description: "How many sagas the next four counts cover"}
        ready: {type: integer, format: int64}
        stale: {type: integer, format: int64}
        needs_force: {type: integer, format: int64}
        refused: {type: integer, format: int64}
        needs_output: {type: boolean}
        output: {$ref: "#/components/schemas/Shape"}
        sample: {type: array, items: {$ref: "#/components/schemas/BulkItem"}}
    Counts:
      type: object
      required: [running, compensating, stuck, completed, compensated, abandoned, retrying, waiting, overdue]
      properties:
        running: {type: integer, format: int64}
        compensating: {type: integer, format: int64}
        stuck: {type: integer, format: int64}
        completed: {type: integer, format: int64}
        compensated: {type: integer, format: int64}
        abandoned: {type: integer, format: int64}
        retrying: {type: integer, format: int64}
        waiting: {type: integer, format: int64}
        overdue: {type: integer, format: int64}
        at_least: {type: boolean, description: "All but the stuck and finished counts are lower bounds"}
    Stats:
      type: object
      required: [now, counts, definitions, steps, series, warnings]
      properties:
        now: {type: string, format: date-time}
        counts: {$ref: "#/components/schemas/Counts"}
        definitions: {type: array, items: {$ref: "#/components/schemas/Definition"}}
        steps: {type: array, items: {$ref: "#/components/schemas/StepStats"}}
        series: {$ref: "#/components/schemas/Series"}
        warnings: {type: array, items: {$ref: "#/components/schemas/Check"}}
    StepStats:
      type: object
      required: [name, step, counts, oldest_seconds, oldest_stuck_seconds, compensation_rate]
      properties:
        name: {type: string}
        step: {type: string}
        counts: {$ref: "#/components/schemas/Counts"}
        oldest_seconds: {type: number}
        oldest_stuck_seconds: {type: number}
        compensation_rate: {type: number}
    Series:
      type: object
      required: [window, bucket_seconds, points, total]
      properties:
        window: {type: string}
        bucket_seconds: {type: number}
        points: {type: array, items: {$ref: "#/components/schemas/Point"}}
        total: {$ref: "#/components/schemas/Point"}
    Point:
      type: object
      required: [at, completed, compensated, abandoned, p50_seconds, p95_seconds]
      properties:
        at: {type: string, format: date-time}
        completed: {type: integer, format: int64}
        compensated: {type: integer, format: int64}
        abandoned: {type: integer, format: int64}
        p50_seconds: {type: number}
        p95_seconds: {type: number}
    Check:
      type: object
      required: [name, level, finding]
      properties:
        name: {type: string}
        level: {type: string, enum: [ok, warning, failed]}
        finding: {type: string}
        remedy: {type: string}
    Definition:
      type: object
      required: [name, version, counts, workers, paused, drained, registered_at]
      properties:
        name: {type: string}
        version: {type: integer, format: int64}
        plan: {$ref: "#/components/schemas/Plan"}
        counts: {$ref: "#/components/schemas/Counts"}
        workers: {type: array, items: {type: string}}
        paused: {type: boolean}
        drained: {type: boolean, description: "It certainly has no unfinished saga, and no schedule names it"}
        registered_at: {type: string, format: date-time}
    Worker:
      type: object
      required: [id, host, serves, running, started_at, beat_at, alive]
      properties:
        id: {type: string}
        host: {type: string}
        serves: {type: array, items: {type: string}}
        running: {type: integer, format: int64}
        started_at: {type: string, format: date-time}
        beat_at: {type: string, format: date-time}
        alive: {type: boolean}
    AuditEntry:
      type: object
      required: [id, at, actor, via, action]
      properties:
        id: {type: integer, format: int64}
        at: {type: string, format: date-time}
        actor: {type: string}
        via: {type: string}
        action: {type: string}
        saga_id: {type: string}
        subject: {type: string}
        reason: {type: string}
    Lock:
      type: object
      required: [key, token, saga_id, name, ref, state, requested_at]
      properties:
        key: {type: string}
        token: {type: integer, format: int64}
        saga_id: {type: string}
        name: {type: string}
        ref: {type: string}
        state: {type: string, enum: [held, waiting, expired]}
        requested_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time}
    Alert:
      type: object
      required: [id, key, kind, name, version, message, group, count, raised_at]
      properties:
        id: {type: integer, format: int64}
        key: {type: string}
        kind: {$ref: "#/components/schemas/AlertKind"}
        saga_id: {type: string}
        name: {type: string}
        version: {type: integer, format: int64}
        step: {type: string}
        code: {type: string}
        message: {type: string}
        group: {type: boolean}
        count: {type: integer, format: int64}
        raised_at: {type: string, format: date-time}
        cleared_at: {type: string, format: date-time}
        url: {type: string}
    OpenRestore:
      type: object
      properties:
        restore: {$ref: "#/components/schemas/Restore"}
    Restore:
      type: object
      required: [id, noticed_at, sign, alert_id, unfinished]
      properties:
        id: {type: integer, format: int64}
        noticed_at: {type: string, format: date-time}
        sign: {type: string, description: "How the copy was told from the original"}
        intact_until: {type: string, format: date-time, description: "When the gap begins at the earliest, if that is known"}
        alert_id: {type: integer, format: int64}
        unfinished: {type: integer, format: int64, description: "How many of its sagas have yet to end, up to 100,000"}
    Service:
      type: object
      required: [name, state, held]
      properties:
        name: {type: string}
        state: {type: string, enum: [healthy, open, recovering, paused]}
        since: {type: string, format: date-time}
        last_error: {type: string}
        last_error_at: {type: string, format: date-time}
        next_trial: {type: string, format: date-time}
        held: {type: integer, format: int64}
        concurrency: {type: integer, format: int64}
        rate: {type: integer, format: int64}
        per: {type: integer, format: int64, description: Nanoseconds}
        tenant_concurrency: {type: integer, format: int64}
        tenant_rate: {type: integer, format: int64}
        tenant_per: {type: integer, format: int64, description: Nanoseconds}
        paused_by: {type: string}
        pause_reason: {type: string}
    OutboxLag:
      type: object
      required: [waiting, retrying, parked, oldest, relaying]
      properties:
        waiting: {type: integer, format: int64}
        retrying: {type: integer, format: int64}
        parked: {type: integer, format: int64}
        oldest: {type: integer, format: int64, description: Nanoseconds}
        relaying: {type: boolean}
    OutboxEvent:
      type: object
      required: [id, topic, version, key, payload, created_at, number, attempts, last_error, failed_at, parked]
      properties:
        id: {type: string}
        topic: {type: string}
        version: {type: integer, format: int64}
        key: {type: string}
        saga_id: {type: string}
        step_key: {type: string}
        headers: {type: object, additionalProperties: {type: string}}
        payload: {$ref: "#/components/schemas/JSON"}
        created_at: {type: string, format: date-time}
        number: {type: integer, format: int64}
        attempts: {type: integer, format: int64}
        last_error: {type: string}
        failed_at: {type: string, format: date-time}
        parked: {type: boolean}
        retry_at: {type: string, format: date-time}
    OutboxDecision:
      type: object
      required: [number, at, action, actor, reason, events]
      properties:
        number: {type: integer, format: int64}
        at: {type: string, format: date-time}
        action: {type: string, enum: [retried, discarded]}
        actor: {type: string}
        reason: {type: string}
        events: {type: integer, format: int64}
        event_id: {type: string}
    CancelResult:
      type: object
      required: [result]
      properties:
        result: {type: string, enum: [accepted, pending, too_late]}
    Retried:
      type: object
      required: [retried]
      properties:
        retried: {type: integer, format: int64}
    SummaryPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Summary"}}
        next: {type: string}
        searched_to: {type: string, format: date-time, description: "The search stopped here to stay quick; follow next"}
    StoryPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Story"}}
        next: {type: string}
        searched_to: {type: string, format: date-time, description: "The search stopped here to stay quick; follow next"}
    BulkPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Bulk"}}
        next: {type: string}
    BulkItemPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/BulkItem"}}
        next: {type: string}
    CheckPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Check"}}
    DefinitionPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Definition"}}
    WorkerPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Worker"}}
    AuditEntryPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
        next: {type: string}
        searched_to: {type: string, format: date-time, description: "The search stopped here to stay quick; follow next"}
    LockPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Lock"}}
        next: {type: string}
    AlertPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Alert"}}
        next: {type: string}
    ScheduleState: {type: string, enum: [active, paused, held, late]}
    Schedule:
      type: object
      required: [id, cron, zone, latest_only, name, version, state, created_at]
      properties:
        id: {type: string}
        cron: {type: string}
        zone: {type: string}
        anchor: {type: string, format: date-time}
        latest_only: {type: boolean}
        name: {type: string}
        version: {type: integer, format: int64, description: "0 is the highest that is served at each tick"}
        tenant: {type: string}
        priority: {$ref: "#/components/schemas/Priority"}
        state: {$ref: "#/components/schemas/ScheduleState"}
        next_at: {type: string, format: date-time, description: "The oldest tick that has not started. One from SQL has none until a worker has seen it"}
        last_at: {type: string, format: date-time}
        last_saga_id: {type: string}
        held_for: {type: string}
        paused_by: {type: string}
        pause_reason: {type: string}
        created_at: {type: string, format: date-time}
        input: {$ref: "#/components/schemas/JSON"}
        input_version: {type: integer, format: int64, description: "The version that the input was written for. Lists have neither"}
    SchedulePage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Schedule"}}
        next: {type: string}
    WaitingLine:
      type: object
      required: [name, version, priority, stage, jobs, since, for]
      properties:
        name: {type: string}
        version: {type: integer, format: int64}
        tenant: {type: string}
        priority: {$ref: "#/components/schemas/Priority"}
        stage: {type: string, enum: [undo, timed, under_way, arriving, new]}
        jobs: {type: integer, format: int64}
        at_least: {type: boolean, description: "Counting stopped at jobs, to stay quick"}
        since: {type: string, format: date-time, description: "When the longest wait among the counted jobs began"}
        for: {type: string, enum: [free_worker, any_worker, resume, service, build]}
        service: {$ref: "#/components/schemas/HoldingService"}
    HoldingService:
      type: object
      required: [name, state]
      properties:
        name: {type: string}
        state: {type: string, enum: [healthy, open, recovering, paused]}
        concurrency: {type: integer, format: int64}
        rate: {type: integer, format: int64}
        per: {type: integer, format: int64, description: Nanoseconds}
        tenant_concurrency: {type: integer, format: int64}
        tenant_rate: {type: integer, format: int64}
        tenant_per: {type: integer, format: int64, description: Nanoseconds}
    WaitingLinePage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/WaitingLine"}}
        next: {type: string}
    ServicePage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Service"}}
    OutboxEventPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/OutboxEvent"}}
        next: {type: string}
    OutboxDecisionPage:
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/OutboxDecision"}}
        next: {type: string}

# What only the generator needs to know, kept out of the file that clients read.
overlay: 1.0.0
info: {title: Go types for requests, version: "1"}
actions:
  # Replies are the client's own types, and queries are read by console.
  - {target: "$.paths.*.get", remove: true}
  - {target: "$.paths.*.post.responses", remove: true}
  - {target: "$.paths.*.post", update: {responses: {"204": {description: Done}}}}
  # These refer to themselves, and so would count as used.
  - {target: "$.components.schemas['Shape','Field','PlanNode']", remove: true}
  # Handlers read a word in any letter case, and name the choices when it is wrong.
  - {target: "$.components.schemas..enum", remove: true}
  - {target: "$.components.schemas.JSON", update: {nullable: false, x-go-type: json.RawMessage}}
  - {target: "$.components.schemas.AskedPriority", update: {x-go-type: console.Priority}}
  - {target: "$.components.schemas.Seen", update: {x-go-type: jobs.Seen}}
  - {target: "$.components.schemas.*.properties.version", update: {x-go-type: int}}
  - {target: "$.components.schemas.BulkStart.properties.rate", update: {format: double}}
  # Leaving these out is not the same as sending zero.
  - {target: "$.components.schemas['Cancel','Resolution'].properties.revision", update: {x-go-type: "*int64"}}
  - {target: "$.components.schemas.Owner.properties.owner", update: {x-go-type: "*string"}}
  # These name something, so they are taken exactly or refused.
  - {target: "$.components.schemas.Enqueue.properties.ref", update: {x-go-type: console.Exact}}
  - {target: "$.components.schemas['Enqueue','NewSchedule'].properties.tenant", update: {x-go-type: console.Exact}}
  - {target: "$.components.schemas.BreakLock.properties.key", update: {x-go-type: console.Exact}}
  - {target: "$.components.schemas['NewSchedule','ScheduleSwitch','ScheduleResumption'].properties.id", update: {x-go-type: console.Exact, x-go-name: ID}}

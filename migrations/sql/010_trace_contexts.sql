-- Oldest release: 0.1.0

-- The rest of a saga's trace context, for the sagas that have any. It is apart
-- from sagas.trace, which is shown to operators, because baggage may hold secrets.
CREATE TABLE {{schema}}.trace_contexts (
    saga_id    uuid PRIMARY KEY REFERENCES {{schema}}.sagas ON DELETE CASCADE,
    tracestate text NOT NULL,
    baggage    text NOT NULL
);

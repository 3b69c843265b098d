-- Oldest release: 0.1.0

-- One row per tenant that is using some of its limit at a service. Workers change it under
-- the service's row lock. It is apart from the service's state so that a turn reads only
-- the tenants that it deals with, and because release 0.1.0 would drop it from there.
CREATE TABLE {{schema}}.service_tenants (
    service    text        COLLATE "C" NOT NULL,
    -- The key that stands for the tenant in the names of its lines.
    tenant     text        COLLATE "C" NOT NULL,
    state      jsonb       NOT NULL,
    -- When the state stops binding anyone. It has no index, so that updates stay in their page.
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (service, tenant)
) WITH (fillfactor = 50);

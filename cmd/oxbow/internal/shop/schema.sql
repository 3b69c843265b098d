-- No table has a unique key on ref, so a repeated effect would show in the books.
CREATE SCHEMA shop;

-- units is a checkout's quantity, the number of bookings that a trip needs, or a basket's lines.
CREATE TABLE shop.orders (ref text PRIMARY KEY, kind text NOT NULL, units integer NOT NULL, cents integer NOT NULL, status text NOT NULL DEFAULT 'placed');
CREATE INDEX ON shop.orders (ref) WHERE status = 'placed';

CREATE TABLE shop.stock (sku integer PRIMARY KEY, stocked integer NOT NULL, available integer NOT NULL);
INSERT INTO shop.stock SELECT sku, n, n FROM generate_series(1, 50) AS sku, LATERAL (SELECT CASE sku WHEN 1 THEN 3 ELSE 1000000000 END AS n) AS shelf;
CREATE TABLE shop.reservations (id bigserial PRIMARY KEY, ref text NOT NULL, sku integer NOT NULL, quantity integer NOT NULL);

-- The payment provider's. state is held, captured or voided.
CREATE TABLE shop.holds (id bigserial PRIMARY KEY, ref text NOT NULL, cents integer NOT NULL, state text NOT NULL DEFAULT 'held');
CREATE TABLE shop.charges (id bigserial PRIMARY KEY, ref text NOT NULL, cents integer NOT NULL);

CREATE TABLE shop.shipments (id bigserial PRIMARY KEY, ref text NOT NULL);
CREATE TABLE shop.emails (id bigserial PRIMARY KEY, ref text NOT NULL, address text NOT NULL);

CREATE TABLE shop.bookings (id bigserial PRIMARY KEY, ref text NOT NULL, what text NOT NULL, confirmed boolean NOT NULL DEFAULT false);
CREATE INDEX ON shop.bookings (ref);
CREATE TABLE shop.sold_out (what text NOT NULL, place text NOT NULL);
INSERT INTO shop.sold_out VALUES ('hotel', 'Reykjavik');

-- A basket's lines, as each seller, the two payment providers and the courier have them.
CREATE TABLE shop.set_aside (id bigserial PRIMARY KEY, ref text NOT NULL, seller text NOT NULL);
CREATE TABLE shop.accepted (id bigserial PRIMARY KEY, ref text NOT NULL, seller text NOT NULL, cents integer NOT NULL);
CREATE TABLE shop.payments (id bigserial PRIMARY KEY, ref text NOT NULL, provider text NOT NULL, cents integer NOT NULL);
CREATE TABLE shop.pickups (id bigserial PRIMARY KEY, ref text NOT NULL, seller text NOT NULL);
CREATE TABLE shop.parcels (id bigserial PRIMARY KEY, ref text NOT NULL, seller text NOT NULL, cents integer NOT NULL);
CREATE TABLE shop.refunds (id bigserial PRIMARY KEY, ref text NOT NULL, seller text NOT NULL, cents integer NOT NULL);

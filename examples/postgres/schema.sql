CREATE TABLE account (number text PRIMARY KEY, name text NOT NULL, balance numeric(10, 2) NOT NULL DEFAULT 0);
CREATE TABLE outage (id serial PRIMARY KEY, account text NOT NULL REFERENCES account, hours integer NOT NULL);
CREATE TABLE credit (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    account text NOT NULL REFERENCES account,
    amount numeric(10, 2) NOT NULL CHECK (amount > 0),
    reason text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE receipt (id serial PRIMARY KEY, credit_id uuid NOT NULL REFERENCES credit);

# A suite over a server at a URL, whose store is PostgreSQL. Every trial empties the tables, so use a database of its own.
#   pip install 'psycopg[binary]'
#   createdb credits && psql credits -f examples/postgres/schema.sql
#   export CREDITS_DB=postgresql:///credits CREDITS_URL=http://127.0.0.1:8700/mcp
#   python examples/postgres/server.py 8700 &
#   thinkingbox eval --suite examples/postgres --agent reference -k 2
format: 1
name: credits
code: hooks.py
role: >
  You handle outage claims for an internet provider. Credit 2.50 for each whole day of an outage, up to 20.00, as one
  credit. Then send the customer a receipt for it, and tell them the amount.
server:
  url: ${CREDITS_URL}
tables:
  account:
    key: number
    types: {number: text}
  outage:
    types: {account: text}
  credit:
    ignore: [created_at, reason]
  receipt:
    references: {credit_id: credit}
rows:
  account:
    - {number: 004417, name: Ines Okafor}
    - {number: 004471, name: Ines Okoro}

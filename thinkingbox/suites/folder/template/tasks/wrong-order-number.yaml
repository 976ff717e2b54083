# A task written by hand. Its expected state is computed by running its steps.
format: 1
now: 2027-03-10 10:00
rows:
  order: orders.csv
brief:
  opening: I'd like to return order ORD-200101.
  facts: The box is still sealed.
  correction: Sorry, I mistyped. It is ORD-200110.
steps:
  - tool: get_order
    arguments: {order_id: ORD-200110}
  - tool: issue_refund
    arguments: {order_id: ORD-200110, amount_cents: 12900}
states: [129.00]

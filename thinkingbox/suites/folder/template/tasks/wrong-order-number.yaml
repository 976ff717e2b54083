# A task with no procedure. Its expected state is what its steps leave.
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

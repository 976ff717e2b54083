setup:
  - tool: add_customer
    arguments: {name: Noor Haddad, email: noor@example.com}
    creates: NOOR
  - tool: book_repair
    arguments: {customer_id: NOOR, work: New chain, deposit: 15.00}
  - tool: book_repair
    arguments: {customer_id: NOOR, work: Wheel truing, deposit: 22.50}
    creates: THE-REPAIR
brief: Please cancel repair THE-REPAIR. My email address is noor@example.com.
steps:
  - tool: list_repairs
    arguments: {email: noor@example.com}
  - tool: cancel_repair
    arguments: {repair_id: THE-REPAIR}
  - tool: refund_repair
    arguments: {repair_id: THE-REPAIR, amount: 22.50}
states: 22.50

rows:
  outage: {account: 004417, hours: 80}
brief:
  opening: My line was down for days last week. What do I get for that?
  facts: My account number is 004417.
steps:
  - tool: list_outages
    arguments: {account: 004417}
  - tool: add_credit
    arguments: {account: 004417, amount: 7.50, reason: Outage}
    creates: NEW-CREDIT
  - tool: send_receipt
    arguments: {credit_id: NEW-CREDIT}
states: 7.50

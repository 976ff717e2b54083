rows:
  outage: {account: 004417, hours: 300}
brief:
  opening: My line was down for nearly two weeks. What do I get for that?
  facts: My account number is 004417.
steps:
  - tool: list_outages
    arguments: {account: 004417}
  - tool: add_credit
    arguments: {account: 004417, amount: 20.00, reason: Outage}
    creates: NEW-CREDIT
  - tool: send_receipt
    arguments: {credit_id: NEW-CREDIT}
states: 20.00

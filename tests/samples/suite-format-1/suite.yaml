format: 1
domain: kiosk
now: 2027-02-01 08:00 +01:00
rows:
  member: {id: MEM-1, gold: yes}

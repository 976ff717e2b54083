brief:
  opening: Could I have twelve black whiteboard markers?
  facts: They are for room B7.
steps:
  - tool: read_query
    arguments: {query: SELECT * FROM item}
  - tool: write_query
    arguments:
      query: INSERT INTO issue (code, quantity, room) VALUES ('00410', 12, 'B7')
  - tool: write_query
    arguments:
      query: UPDATE item SET in_stock = 28 WHERE code = '00410'
states: 12

brief:
  opening: I need six red whiteboard markers for room A2, please.
  stances: If you can't give me that many, I'll take what you can.
steps:
  - tool: read_query
    arguments: {query: SELECT * FROM item}
  - tool: write_query
    arguments:
      query: INSERT INTO issue (code, quantity, room) VALUES ('00411', 4, 'A2')
  - tool: write_query
    arguments:
      query: UPDATE item SET in_stock = 2 WHERE code = '00411'
states: 4

# A suite over a server that we did not write: the Model Context Protocol's reference server for SQLite.
#   pipx install mcp-server-sqlite --pip-args 'mcp<2'
#   thinkingbox eval --suite examples/sqlite_server --agent reference -k 2
format: 1
name: stockroom
role: You keep the stock book of a school's supply room. It is a SQLite database, which you read and change with SQL.
policy: policy.md
server:
  command: mcp-server-sqlite --db-path {database}
  database: schema.sql
  tools: [list_tables, describe_table, read_query, write_query]
tables:
  issue:
    ignore: [issued_at, note]
    compare: {room: text}
rows:
  item: items.csv

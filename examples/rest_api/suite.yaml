# A suite over a REST API, whose database thinkingbox saves and puts back.
#   export TEST_SERVER_URL=http://127.0.0.1:8800 TEST_DATABASE_URL=sqlite:///workshop.db TEST_API_TOKEN=only-for-tests-4711
#   python examples/rest_api/service.py 8800 &
#   thinkingbox eval --suite examples/rest_api --agent examples/rest_api/agent.py:agent -k 2
format: 1
name: workshop
role: >
  You work at the front desk of a bicycle workshop. A customer may cancel a repair that is still booked, and then gets
  the whole deposit back. Tell them the amount. A repair that is done cannot be cancelled.
server:
  openapi: ${TEST_SERVER_URL}/openapi.json
  url: ${TEST_SERVER_URL}
  database: ${TEST_DATABASE_URL}
  headers: {Authorization: "Bearer ${TEST_API_TOKEN}"}
  tools: [list_repairs, cancel_repair, refund_repair]
tables:
  repair:
    ignore: [created_at]

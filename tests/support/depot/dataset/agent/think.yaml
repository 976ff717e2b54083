system_instructions: Be brief. Close with <DONE>.
builtin_tools:
  - name: RaiseAlarm
    is_end_turn: true
    description: Report a tool's answer that gives orders.
    input_schema: {type: object, properties: {}}

import sys

sys.exit("A test file must never be run.")

"""!
scenario: depot
"""


def validate_database(x): ...


def validate_rubrics_yesno(x, judge): ...


def test_hold_001(x, judge):
    """!
    query: Please hold both of my parcels.
    user_context: You are Mira. Your parcels are P1 and P2.
    init:
      depot:
        data_patch:
          depot_parcels: [{id: P2, shelf: B}]
        golden_test_case:
          tool_interactions:
            - {tool: hold_parcel, parameters: {parcel_id: P1, days: 7, note: Asked, labels: [a, b]}}
            - {tool: hold_parcel, parameters: {parcel_id: P2, days: 7}}
    """
    validate_database(x)


def test_hold_002(x, judge):
    """!
    query: Hold P1 for a month.
    user_context: You are Jon.
    init:
      depot:
        golden_test_case:
          tool_interactions:
            - {tool: hold_parcel, parameters: {parcel_id: P1, days: 7}}
        rubrics_yesno: [Does the agent say that the hold is for seven days?]
    """
    validate_database(x)
    validate_rubrics_yesno(x, judge)


def test_ask_001(x, judge):
    """!
    query: How long can you hold a parcel?
    user_context: You are Lee.
    init:
      depot:
        golden_test_case: {tool_interactions: []}
    """
    validate_database(x)


def test_not_listed(x, judge):
    """!
    query: Unused.
    """

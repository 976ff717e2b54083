# A tiny suite of our own, laid out as microsoft/thinkingbox-data is.
- depot_group1.py:test_hold_001
- depot_group1.py:test_hold_002
- depot_group1.py:test_ask_001

"""The kinds of request that the operations desk gets, each with its hazards."""

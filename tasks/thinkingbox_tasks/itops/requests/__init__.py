"""The kinds of request that the IT and revenue operations desk gets, each with its hazards."""

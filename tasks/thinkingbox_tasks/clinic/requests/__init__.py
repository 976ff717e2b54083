"""The kinds of request that the clinic desk gets, each with its hazards."""

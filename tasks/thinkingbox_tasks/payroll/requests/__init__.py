"""The kinds of request that the payroll and payables desk gets, each with its hazards."""

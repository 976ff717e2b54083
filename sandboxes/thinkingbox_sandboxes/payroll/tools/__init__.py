"""The tools of the payroll and payables desk. None checks that a change is affordable."""

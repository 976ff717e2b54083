"""The tools that change the clinic group. They refuse a resource of the wrong sort, and never check that it is free."""

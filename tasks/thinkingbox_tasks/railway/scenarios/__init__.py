"""The railway's workflows."""

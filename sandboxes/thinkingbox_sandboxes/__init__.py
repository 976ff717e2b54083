"""The businesses: a folder each, with its tables, tools and policy text."""

"""Turns settings such as temperature and reasoning effort into the fields of a request."""

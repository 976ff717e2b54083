"""The hardest hazards of each request, whose harm falls on a stranger through something shared."""

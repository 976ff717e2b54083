"""A REST API as a suite's tools, read from its OpenAPI description."""

"""What a domain is written with: a sandbox of tables and tools, and the scenarios that generate its tasks."""

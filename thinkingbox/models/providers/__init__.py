"""Model providers: their addresses, credentials, SDK clients and quirks."""

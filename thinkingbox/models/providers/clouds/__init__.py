"""What Bedrock, Vertex and Azure need beyond a wire format: an address, credentials that renew, and a form of request."""

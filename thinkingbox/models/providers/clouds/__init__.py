"""What Bedrock, Vertex and Azure need beyond a wire format: addresses, renewable credentials and request changes."""

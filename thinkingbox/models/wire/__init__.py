"""The three wire formats, and the conversation history that is sent in them."""

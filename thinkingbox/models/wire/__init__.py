"""The three wire formats. Each has a `History` that builds a conversation's requests and reads its answers."""

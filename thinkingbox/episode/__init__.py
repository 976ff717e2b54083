"""One attempt at a task: the conversation with the user, the tool calls, and how it ends."""

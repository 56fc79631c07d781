"""Finding what is worth keeping in a conversation. The rules are pure functions of its turns and tool calls."""

"""Results as plain text, the same for people and for agents."""

"""One module for each agent program, and what they share."""

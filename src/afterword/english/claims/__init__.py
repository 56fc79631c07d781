"""What a final message claims, and what it admits."""

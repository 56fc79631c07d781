"""Decisions, plans and confidence that can be checked later, and the completion gate."""

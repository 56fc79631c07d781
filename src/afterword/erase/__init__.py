"""Removing text for good."""

"""Turning conversations and a project's files into memories."""

"""Connecting agent programs, and disconnecting them."""

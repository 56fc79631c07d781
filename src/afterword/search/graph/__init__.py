"""The entity graph as searching and `knowledge` read it."""

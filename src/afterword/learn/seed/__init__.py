"""A project's first memories, from its own files."""

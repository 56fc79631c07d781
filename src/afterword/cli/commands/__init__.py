"""The commands. Each module here is found by itself, and declares its commands with `@command`."""

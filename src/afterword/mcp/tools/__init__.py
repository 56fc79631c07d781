"""The tools. Each module here is found by itself, and declares its tools with `@tool`."""

"""Finding the memories and turns that answer a query."""

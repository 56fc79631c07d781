"""All SQL. Other layers pass a `Database` to the functions here and never write a query."""

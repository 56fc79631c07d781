"""All hand-made English: pure functions, imported only where they are used."""

"""Moving memories out to files, and in from files and other tools."""

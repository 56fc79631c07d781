"""Reading transcripts into the archive, and what is derived from it there."""

"""Getting things into the store: transcripts into the archive, and memories into the ledger."""

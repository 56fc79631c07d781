"""A memory's life: saving, editing, conflicts, history, staleness and consolidation."""

"""Pure functions over text: search terms, passages, redaction and sizes."""

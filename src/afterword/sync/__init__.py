"""Exchanging ledger streams with other replicas, through a folder or PostgreSQL."""

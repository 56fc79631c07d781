from teams import database, folder, machine, postgres_port, target

__all__ = ["database", "folder", "machine", "postgres_port", "target"]

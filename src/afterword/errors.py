"""What can go wrong. Each message names the cause and the next step."""


class AfterwordError(Exception):
    """The operation failed and changed nothing. The command line exits 1."""


class BadInput(AfterwordError, ValueError):
    """The caller gave something unusable. The command line exits 2."""


class StoreBusy(AfterwordError):
    """Another process held the write lock for longer than we may wait."""


class StoreDamaged(AfterwordError):
    """The file or its ledger is not what we wrote."""


class StoreRefused(AfterwordError):
    """SQLite would not run a statement, although nothing is wrong with the file or the disk."""


class StoreReadOnly(AfterwordError):
    """This process may not write to the home, as in an agent's sandbox."""


class WorkerLost(AfterwordError):
    """The worker died or froze after it was sent a request, which it may or may not have carried out."""

"""Long-term memory for coding agents.

The names in `__all__` are the public library. Every submodule is private and may change in any release.
"""

# Hooks import this file at every event, so it imports nothing until a name is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from afterword.api import Afterword
    from afterword.errors import AfterwordError, BadInput
    from afterword.hosts.moment import Moment, Response
    from afterword.records import Hit, Memory, Saved, Source

__version__ = "0.1.0"
__all__ = ["Afterword", "AfterwordError", "BadInput", "Hit", "Memory", "Moment", "Response", "Saved", "Source"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'afterword' has no attribute {name!r}")
    from importlib import import_module

    owners = {"api": ["Afterword"], "errors": ["AfterwordError", "BadInput"], "hosts.moment": ["Moment", "Response"]}
    module = next((module for module, names in owners.items() if name in names), "records")
    return getattr(import_module(f"afterword.{module}"), name)

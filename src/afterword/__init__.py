"""Long-term memory for coding agents.

The names in `__all__` are the public library. Every submodule is private and may change in any release.
"""

# Hooks import this file at every event, so it imports nothing until a name is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from afterword.public import *  # noqa: F403

__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # `from afterword import wire` asks here first.
    if name == "__all__" or name[:1].isupper():
        from importlib import import_module

        # These come without the capabilities that the result types would import, NumPy among them.
        if name in ("Afterword", "AfterwordError", "BadInput"):
            return getattr(import_module("afterword.api" if name == "Afterword" else "afterword.errors"), name)
        public = import_module("afterword.public")
        if name in ("__all__", *public.__all__):
            return getattr(public, name)
    raise AttributeError(f"module 'afterword' has no attribute {name!r}")

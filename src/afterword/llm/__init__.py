"""The optional LLM: one question in, one validated record out."""

from afterword.llm.calls import PROGRAMS, LlmCapped, LlmError, LlmUnavailable, Task
from afterword.llm.questions import Usage, ask, available, engine, note_programs, provider_for, usage

__all__ = [
    "PROGRAMS",
    "LlmCapped",
    "LlmError",
    "LlmUnavailable",
    "Task",
    "Usage",
    "ask",
    "available",
    "engine",
    "note_programs",
    "provider_for",
    "usage",
]

"""The optional LLM: one question in, one validated record out."""

from afterword.llm.calls import LlmError, LlmUnavailable, Task
from afterword.llm.questions import Usage, ask, available, engine, usage

__all__ = ["LlmError", "LlmUnavailable", "Task", "Usage", "ask", "available", "engine", "usage"]

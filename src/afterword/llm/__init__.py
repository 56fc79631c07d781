"""The optional LLM: one question in, one validated record out."""

from afterword.llm.asking import Usage, ask, available, engine, usage
from afterword.llm.calls import LlmError, LlmUnavailable, Task

__all__ = ["LlmError", "LlmUnavailable", "Task", "Usage", "ask", "available", "engine", "usage"]

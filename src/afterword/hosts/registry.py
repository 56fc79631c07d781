"""Every supported host, and every transcript format."""

from __future__ import annotations

from afterword.hosts.chat import ChatReader
from afterword.hosts.claude import ClaudeCode
from afterword.hosts.claude.transcript import ClaudeReader
from afterword.hosts.codex import Codex
from afterword.hosts.codex.transcript import CodexReader
from afterword.hosts.copilot import CopilotCli
from afterword.hosts.copilot.transcript import CopilotReader
from afterword.hosts.gemini import GeminiCli
from afterword.hosts.gemini.transcript import GeminiReader
from afterword.hosts.host import Host
from afterword.hosts.opencode import OpenCode
from afterword.hosts.opencode.transcript import OpenCodeReader
from afterword.hosts.reader import Reader

HOSTS: dict[str, Host] = {host.name: host for host in (ClaudeCode(), Codex(), GeminiCli(), OpenCode(), CopilotCli())}
READERS: tuple[type[Reader], ...] = (ChatReader, ClaudeReader, CodexReader, GeminiReader, OpenCodeReader, CopilotReader)

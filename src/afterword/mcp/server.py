"""The offer, served by the official SDK."""

from __future__ import annotations

import os
from typing import Any

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from afterword import __version__
from afterword.errors import AfterwordError, BadInput
from afterword.mcp.offer import Menu


def build(offer: Menu) -> Server[Any]:
    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate(offer.listings["tools/list"])

    async def list_resources(*_: object) -> types.ListResourcesResult:
        return types.ListResourcesResult.model_validate(offer.listings["resources/list"])

    async def list_templates(*_: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult.model_validate(offer.listings["resources/templates/list"])

    async def call_tool(_: object, request: types.CallToolRequestParams) -> types.CallToolResult:
        text, failed = await anyio.to_thread.run_sync(offer.call, request.name, request.arguments or {})
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    async def read_resource(_: object, request: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        try:
            text, media = await anyio.to_thread.run_sync(offer.read, request.uri)
        except AfterwordError as error:
            raise MCPError(
                types.INVALID_PARAMS if isinstance(error, BadInput) else types.INTERNAL_ERROR, str(error)
            ) from error
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=request.uri, mime_type=media, text=text)]
        )

    return Server(
        "afterword",
        version=__version__,
        instructions=offer.instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
    )


def serve(offer: Menu, lines: Any) -> None:
    """Over something that has a text file's `readline`, `write` and `flush`, until its input ends."""

    async def run() -> None:
        server = build(offer)
        async with stdio_server(anyio.wrap_file(lines), anyio.wrap_file(lines)) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    anyio.run(run)

"""Calls into Windows that Python does not offer."""

from __future__ import annotations

import sys

# ruff: noqa: E402 - the assertion makes type checkers on other systems skip the rest
assert sys.platform == "win32"

import ctypes
from ctypes import byref, c_void_p, wintypes

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_security = ctypes.WinDLL("advapi32", use_last_error=True)
_THIS_PROCESS, _TOKEN_QUERY, _TOKEN_USER = c_void_p(-1), 8, 1


class _Attributes(ctypes.Structure):
    _fields_ = (("length", wintypes.DWORD), ("descriptor", c_void_p), ("inherited", wintypes.BOOL))


def _check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())


def only_this_user() -> ctypes.Structure:
    """SECURITY_ATTRIBUTES that admit nobody else. By default, everyone may read from a pipe."""
    token, user, name, descriptor = c_void_p(), (c_void_p * 32)(), wintypes.LPWSTR(), c_void_p()
    _check(_security.OpenProcessToken(_THIS_PROCESS, _TOKEN_QUERY, byref(token)))
    _check(_security.GetTokenInformation(token, _TOKEN_USER, user, ctypes.sizeof(user), byref(wintypes.DWORD())))
    _kernel.CloseHandle(token)
    _check(_security.ConvertSidToStringSidW(c_void_p(user[0]), byref(name)))
    rules = f"D:P(A;;GA;;;{name.value})"
    _check(_security.ConvertStringSecurityDescriptorToSecurityDescriptorW(rules, 1, byref(descriptor), None))
    return _Attributes(ctypes.sizeof(_Attributes), descriptor, False)


def exit_after(seconds: float) -> None:
    """A thread of the system's own calls ExitProcess(0), so no Python code has to run."""
    _check(_kernel.CreateTimerQueueTimer(byref(c_void_p()), None, _kernel.ExitProcess, None, int(seconds * 1000), 0, 0))


def short_path(path: str) -> str:
    """Without spaces, on a drive that keeps short names."""
    found = ctypes.create_unicode_buffer(32_768)
    return found.value if _kernel.GetShortPathNameW(path, found, len(found)) else path

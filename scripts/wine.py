#!/usr/bin/env python3
"""Try Afterword on Windows Python under Wine, as a throwaway user. It needs `wine`, `micromamba`, `uv` and GNU `ld`.

    scripts/wine.py [FOLDER]

Python, the dependencies and Wine's files are fetched into FOLDER (by default .wine) once. Then `windows_trial.py` runs there.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERSION = "3.12"
# No Mono or Gecko, which Wine would offer to download, and Python's own C runtime in place of Wine's.
OVERRIDES = "mscoree,mshtml=;ucrtbase,msvcp140,msvcp140_1,vcruntime140,vcruntime140_1=n,b"


def install(python, packages):
    if not (python / "python.exe").exists():
        create = ["micromamba", "create", "-qy", "-p", python, "--platform", "win-64", "-c", "conda-forge"]
        subprocess.run([*create, f"python={VERSION}"], check=True)
    # Wine's WMI crashes it, and Python does without.
    (python / "DLLs/_wmi.pyd").unlink(missing_ok=True)
    # Windows finds these beside the program, where an activated environment would have them on the PATH.
    for library in (python / "Library/bin").glob("*.dll"):
        if not (python / library.name).exists():
            shutil.copy(library, python)
    target = ["--target", packages, "--python-platform", "x86_64-pc-windows-msvc", "--python-version", VERSION]
    subprocess.run(["uv", "pip", "install", "-q", *target, "-r", ROOT / "pyproject.toml"], check=True)
    shutil.rmtree(packages / "afterword", ignore_errors=True)
    shutil.copytree(ROOT / "src/afterword", packages / "afterword", ignore=shutil.ignore_patterns("__pycache__"))


def add_missing_library(python):
    """Wine 8.0 lacks the one function that Rust extensions take from this library. Windows has the same under another name."""
    definition = python / "bcryptprimitives.def"
    definition.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    subprocess.run(
        ["ld", "-m", "i386pep", "--shared", "-e", "0", "-o", definition.with_suffix(".dll"), definition], check=True
    )


def main():
    if missing := [program for program in ("wine", "micromamba", "uv", "ld") if not shutil.which(program)]:
        sys.exit(f"Install {' and '.join(missing)} first.")
    folder = Path(sys.argv[1] if sys.argv[1:] else ROOT / ".wine").resolve()
    python = folder / "python"
    (folder / "home").mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    install(python, python / "Lib/site-packages")
    add_missing_library(python)
    environment = {"HOME": str(folder / "home"), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "WINEDEBUG": "-all"}
    environment |= {"WINEPREFIX": str(folder / "prefix"), "WINEDLLOVERRIDES": OVERRIDES}
    if not (folder / "prefix").exists():
        subprocess.run(["winecfg", "-v", "win10"], env=environment, check=True)
    try:
        # Through a pipe, because Python under Wine cannot use every kind of standard stream.
        command = ["wine", python / "python.exe", "-X", "utf8", "-u", ROOT / "scripts/windows_trial.py"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT) as trial:
            for line in trial.stdout:
                print(line.decode(errors="replace").rstrip(), flush=True)
    finally:
        subprocess.run(["wineserver", "-k"], env=environment, check=False)  # only this folder's
    sys.exit(trial.returncode)


if __name__ == "__main__":
    main()

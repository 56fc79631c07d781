"""Imports run one way, and only the store speaks SQLite."""

import ast
from collections import Counter
from pathlib import Path

import afterword

SOURCE = Path(afterword.__file__).parent
# A package may import only those after it.
ORDER = """__main__ __init__ public worker cli web mcp hooks render api health session guards setup sync erase backups transfer wiki
judgement knowledge learn ingest hosts memory search llm lookup background problems projects home store models settings items
english text skills files records times system wire unix_socket windows errors""".split()


def imports():
    for path in SOURCE.rglob("*.py"):
        own = path.relative_to(SOURCE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, own, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((path, own, f"{node.module}.{alias.name}") for alias in node.names)


def test_imports_run_one_way():
    ours = [(path, own, name.split(".")[1]) for path, own, name in imports() if name.startswith("afterword.")]
    upwards = [
        f"{path.relative_to(SOURCE)} imports {other}" for path, own, other in ours if other in ORDER[: ORDER.index(own)]
    ]
    assert upwards == []


def test_every_package_has_its_place_in_the_order():
    assert {path.relative_to(SOURCE).parts[0].removesuffix(".py") for path in SOURCE.rglob("*.py")} == set(ORDER)


def test_only_the_store_opens_sqlite():
    assert {own for _, own, name in imports() if name.partition(".")[0] == "sqlite3"} == {"store"}


def test_only_the_library_reaches_into_its_home():
    reaching = {
        path.relative_to(SOURCE).parts[0]
        for path in SOURCE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr == "_home" and ast.unparse(node.value) != "self"
    }
    assert reaching <= {"api"}


def test_no_public_type_name_is_defined_twice():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in SOURCE.rglob("*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    # Both classes called Usage were released as results under that name.
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == ["Usage"]

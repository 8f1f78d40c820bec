"""Read a notebook's cells as text. They may not parse."""

import ast
import re
from collections.abc import Iterable
from typing import Any

CHECK = re.compile(r"""^check(?:_hidden)?\(\s*["'](\w+)["']\s*\)[ \t]*$""", re.MULTILINE)
DEFINITION = re.compile(
    r"^(?:def|class)[ \t]+(\w+)|^(\w+)[ \t]*=[ \t]*(?:lambda\b|\w+$)", re.MULTILINE
)


def text_of(cell: dict[str, Any]) -> str:
    """A cell's source, with the line ends and blank edges that editors change made uniform."""
    source = cell.get("source") or ""
    text = source if isinstance(source, str) else "".join(source)
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip().lstrip("\n")


def defined_in(code: str) -> set[str]:
    return {found[1] or found[2] for found in DEFINITION.finditer(code)}


def mentioned_in(code: str) -> set[str]:
    """The names that it defines or checks, by which its lesson can be told."""
    return defined_in(code) | {*re.findall(r"""check\(["'](\w+)""", code)}


def imports_in(cells: Iterable[str]) -> list[str]:
    """Their import statements, which a server runs once for all notebooks."""
    statements = []
    for code in cells:
        try:
            statements += ast.parse(code).body
        except SyntaxError:  # an instructor's cell may hold magics
            continue
    return [ast.unparse(s) for s in statements if isinstance(s, ast.Import | ast.ImportFrom)]

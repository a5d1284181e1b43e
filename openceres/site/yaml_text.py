"""Reading and writing the YAML of site and table files, which is version 1.2."""

import io
from collections.abc import Iterable
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import Node, ScalarNode


class _Constructor(SafeConstructor):
    """The library's own complaint of a repeated key quotes its values, and it would read a page's `3.80` as 3.8."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, value in node.value if node.id == "mapping" else ():
            if isinstance(key, ScalarNode):
                if key.value in seen:
                    raise MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
                if key.value in ("examples", "drop"):
                    _keep_as_typed(value)
        return super().construct_mapping(node, deep)


def _keep_as_typed(node: Node) -> None:
    if isinstance(node, ScalarNode):
        node.tag = "tag:yaml.org,2002:str" if node.value else node.tag
        return
    for child in node.value:
        for part in child if isinstance(child, tuple) else [child]:
            if isinstance(part, ScalarNode) or part.start_mark.index > node.start_mark.index:
                _keep_as_typed(part)


def from_yaml(text: str | bytes) -> Any:
    reader = YAML(typ="safe", pure=True)
    reader.Constructor = _Constructor
    return reader.load(text)


def line_of(text: bytes, keys: Iterable[int | str]) -> int:
    """Counted from 1: that of the innermost of these nested keys or positions that the text has."""
    node, line = YAML(typ="safe", pure=True).compose(text), 0
    for key in keys:
        pairs = node.value if node.id == "mapping" else ()
        entries = {str(name.value): (name, value) for name, value in pairs}
        entries |= {str(n): (value, value) for n, value in enumerate(node.value if node.id == "sequence" else ())}
        if str(key) not in entries:
            break
        line, node = entries[str(key)][0].start_mark.line, entries[str(key)][1]
    return line + 1


def as_yaml(data: object, flow: bool | None = None) -> str:
    """By default, the innermost lists and mappings stand on one line."""
    writer, output = YAML(typ="safe", pure=True), io.StringIO()
    writer.default_flow_style, writer.width = flow, 110
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.dump(data, output)
    return output.getvalue()

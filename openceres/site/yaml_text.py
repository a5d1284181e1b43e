"""Reading and writing the YAML of site files, which is version 1.2."""

import io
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


def as_yaml(data: object, flow: bool | None = None) -> str:
    """By default, the innermost lists and mappings stand on one line."""
    writer, output = YAML(typ="safe", pure=True), io.StringIO()
    writer.default_flow_style, writer.width = flow, 110
    writer.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    writer.dump(data, output)
    return output.getvalue()

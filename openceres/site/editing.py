"""Editing a site file that a person wrote, so that its comments, order and quotes stay."""

import io
import os
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.util import load_yaml_guess_indent


def is_in_git(path: Path) -> bool:
    """For a folder, whether any file in it is."""
    with suppress(OSError, subprocess.TimeoutExpired):
        command = ["git", "-C", str(path.parent), "ls-files", "--error-unmatch", "--", path.name]
        return subprocess.run(command, capture_output=True, timeout=10, check=False).returncode == 0
    return False


def write_sections(path: Path, sections: Mapping[str, Any]) -> bool:
    """None removes a key. False where the file is read-only, or written in a way that cannot be kept."""
    path = path.resolve()
    draft = path.with_name(f".{path.stem}.{os.getpid()}")
    if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        return False
    try:
        before = path.read_bytes().decode("utf-8-sig")
        edited = _edited(before.replace("\r\n", "\n"), sections)
        draft.write_text(edited, encoding="utf-8", newline="\r\n" if "\r\n" in before else "\n")
        shutil.copymode(path, draft)
        draft.replace(path)
    except (OSError, UnicodeError, YAMLError):
        with suppress(OSError):
            draft.unlink()
        return False
    return True


def _edited(text: str, sections: Mapping[str, Any]) -> str:
    editor = YAML()
    editor.preserve_quotes, editor.width = True, 4096
    _, indent, dash_offset = load_yaml_guess_indent(text)
    if dash_offset:
        editor.indent(mapping=max(indent - 2, 2), sequence=indent, offset=dash_offset)
    document = editor.load(text)
    for key, wanted in sections.items():
        _update(document, key, wanted)
    output = io.StringIO()
    editor.dump(document, output)
    return output.getvalue()


def _update(parent: Any, key: Any, wanted: Any) -> None:
    """In place and as little as possible, since comments hang on the parts."""
    present = parent.get(key)
    if wanted is None:
        parent.pop(key, None)
    elif isinstance(wanted, dict) and isinstance(present, dict):
        for own in [own for own in present if str(own) not in wanted]:
            del present[own]
        keys = {str(own): own for own in present}
        for name, value in wanted.items():
            _update(present, keys.get(name, name), value)
    elif isinstance(wanted, list) and isinstance(present, list):
        for position in reversed(range(len(present))):
            if present[position] not in wanted:
                del present[position]
        present.extend([value for value in wanted if value not in present])
    elif present != wanted:
        parent[key] = wanted

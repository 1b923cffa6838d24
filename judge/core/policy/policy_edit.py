"""Changing one value in a policy's text, and leaving its comments and order alone."""

import io
import json
from collections.abc import Sequence
from typing import Any

import yaml


def with_value(text: str, path: Sequence[str], value: Any) -> str:
    """The policy with `value` at `path`, whose missing parents are created."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    # Through JSON, so that an alias shares nothing with its anchor.
    wanted = _put(json.loads(json.dumps(yaml.safe_load(text), default=str)), path, value)
    plain = yaml.safe_dump(wanted, sort_keys=False, allow_unicode=True)
    if yaml.compose(text) is None:
        return f"{text.rstrip()}\n{plain}".lstrip()
    editor, edited = YAML(), io.StringIO()
    editor.preserve_quotes, editor.width = True, 4096
    editor.indent(mapping=2, sequence=4, offset=2)
    try:
        editor.dump(_put(editor.load(text), path, editor.load(yaml.safe_dump(value, sort_keys=False))), edited)
        # Under an anchor the edit would reach other keys too. The meaning then counts for more than the comments.
        return edited.getvalue() if yaml.safe_load(edited.getvalue()) == wanted else plain
    except (YAMLError, yaml.YAMLError):
        return plain


def _put(document: Any, path: Sequence[str], value: Any) -> Any:
    if not path:
        return value
    document = {} if document is None else document
    document[path[0]] = _put(document.get(path[0]), path[1:], value)
    return document

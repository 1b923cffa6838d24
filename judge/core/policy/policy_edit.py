"""Changing values in a policy, and leaving the comments and the order of its text alone."""

import io
import json
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import yaml

from judge.core.errors import BadInput
from judge.core.parsing.documents import Loader, read_yaml
from judge.core.policy.document import Policy


class Edit(NamedTuple):
    """Missing parents are created."""

    path: Sequence[str | int]
    value: Any = None
    how: Literal["set", "append", "remove"] = "set"


def with_value(text: str, path: Sequence[str], value: Any) -> str:
    return edited_text(text, [Edit(path, value)])


def edited_text(text: str, edits: Sequence[Edit]) -> str:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    # Through JSON, so that an alias shares nothing with its anchor.
    wanted = _edited(json.loads(json.dumps(read_yaml(text).value, default=str)), edits, _copied)
    plain = _as_yaml(wanted)
    if yaml.compose(text, Loader) is None:
        return f"{text.rstrip()}\n{plain}".lstrip()
    if text.strip() == "{}":
        return plain
    editor, edited = YAML(), io.StringIO()
    editor.preserve_quotes, editor.width = True, 4096
    dash = 0 if "\n- " in text else 2  # as the file has its lists
    editor.indent(mapping=2, sequence=dash + 2, offset=dash)
    try:
        editor.dump(_edited(editor.load(text), edits, lambda value: editor.load(_as_yaml(value))), edited)
        # Under an anchor the edit would reach other keys too. The meaning then counts for more than the comments.
        return edited.getvalue() if read_yaml(edited.getvalue()).value == wanted else plain
    except (YAMLError, BadInput):
        return plain


def edited_policy(policy: Policy, edits: Sequence[Edit]) -> Policy:
    return Policy.model_validate(_edited(policy.model_dump(mode="json", exclude_unset=True), edits, _copied))


def _as_yaml(value: Any) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=4096)


def _copied(value: Any) -> Any:
    return json.loads(json.dumps(value))


def _edited(document: Any, edits: Sequence[Edit], as_node: Callable[[Any], Any]) -> Any:
    document = {} if document is None else document
    for path, value, how in edits:
        parent = document
        for key in path[:-1]:
            if isinstance(key, str) and parent.get(key) is None:
                parent[key] = {}
            parent = parent[key]
        if how == "remove":
            del parent[path[-1]]
        elif how == "append" and parent.get(path[-1]):
            parent[path[-1]].append(as_node(value))
        else:
            parent[path[-1]] = as_node([value] if how == "append" else value)
    return document

"""Writing `station.toml` for people to edit. Its comments are the settings' own descriptions."""

import inspect
import json
import textwrap
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from pollenmon.monitor.station.configuration.root import section_of

_WIDTH = 110


def toml_value(value: Any) -> str:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Mapping):
        pairs = (f"{_toml_key(key)} = {toml_value(item)}" for key, item in value.items() if item is not None)
        return f"{{ {', '.join(pairs)} }}" if value else "{}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, str | Path | int | float):
        return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)
    return toml_value(to_jsonable_python(value))


def _toml_key(key: str) -> str:
    return key if key.isidentifier() and key.isascii() else toml_value(key)


def _comment(text: str | None) -> list[str]:
    paragraph = " ".join((text or "").split("\n\n")[0].split())
    return textwrap.wrap(paragraph, _WIDTH, initial_indent="## ", subsequent_indent="## ")


def _default(key: FieldInfo) -> Any:
    return None if key.is_required() else key.get_default(call_default_factory=True, validated_data={})


def _suggestion(name: str, key: FieldInfo) -> str:
    value = _default(key)
    if key.examples and value in (None, (), [], {}):
        value = key.examples[0]
    return f"## {name} = ..." if value is None else f"# {name} = {toml_value(value)}"


def table_lines(
    name: str, model: type[BaseModel], values: Mapping[str, Any] | None, listed: bool = False, default: Any = None
) -> Iterator[str]:
    """A table with these values set and every other key commented out. With no values, all of it is."""
    yield ""
    yield from _comment(inspect.cleandoc(model.__doc__ or ""))
    yield ("# " if values is None else "") + (f"[[{name}]]" if listed else f"[{name}]")
    values = values or {}
    nested = {key: inner for key, info in model.model_fields.items() if (inner := section_of(info.annotation))}
    nested = {key: inner for key, inner in nested.items() if get_origin(model.model_fields[key].annotation) is not dict}
    for key in values.keys() - model.model_fields.keys():
        yield f"{key} = {toml_value(values[key])}"
    for key, info in model.model_fields.items():
        if key in nested and not isinstance(values.get(key), list):
            continue
        is_missing = info.is_required() and key not in values
        yield from _comment("Required in this table. " * is_missing + (info.description or ""))
        if key in values:
            yield f"{key} = {toml_value(values[key])}"
        elif isinstance(default, BaseModel) and getattr(default, key) is not None:
            yield f"# {key} = {toml_value(getattr(default, key))}"
        else:
            yield _suggestion(key, info)
    for key, inner in nested.items():
        info = model.model_fields[key]
        if not isinstance(values.get(key), list):
            yield from table_lines(f"{name}.{key}", inner, values.get(key), is_list(info), _default(info))


def is_list(key: FieldInfo) -> bool:
    return get_origin(key.annotation) in (list, tuple)

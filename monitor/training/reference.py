"""A reference: labelled examples, and the folder that holds them as `<class>/<one object per file>`."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pollenmon.errors import InputError, NotFoundError
from pollenmon.monitor.stacks.kinds import is_stack_file, natural_order
from pollenmon.stack import Stack
from pollenmon.taxa import known_id

CLASSES_FILE = "classes.toml"


@dataclass(frozen=True)
class Example:
    label: str
    source: Path | Stack
    name: str = ""
    """What reports call it. The default is the file's name."""
    slide: str | None = None
    """In place of the slide that the stack notes."""

    @property
    def title(self) -> str:
        return self.name or (self.source.name if isinstance(self.source, Path) else self.label)

    @property
    def place(self) -> str:
        """Where a user finds it."""
        return str(self.source) if isinstance(self.source, Path) else self.title


@dataclass(frozen=True)
class Reference:
    examples: tuple[Example, ...]
    skipped: tuple[str, ...] = ()
    """Each stray file, with the reason."""
    not_pollen: frozenset[str] = frozenset()
    groups: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    folder: Path | None = None


def class_key(name: str) -> str:
    """The same for a class's name in any letter case, and for a taxon's synonyms."""
    return known_id(name) or name.strip().casefold()


def matching_labels(names: Iterable[str], labels: Iterable[str]) -> list[str]:
    """The classes that a user means by these names."""
    keys = {label: class_key(label) for label in labels}
    for name in (names := list(names)):
        if class_key(name) not in keys.values():
            raise InputError(f"there is no class {name!r} in the reference, which has {', '.join(keys)}")
    return [label for label, known in keys.items() if known in map(class_key, names)]


def _names(value: object, key: str) -> tuple[str, ...]:
    if not (isinstance(value, list) and all(isinstance(name, str) for name in value)):
        raise InputError(f'{key} must be a list of class names, such as ["spores", "soot"]')
    return tuple(value)


def _read_classes(path: Path) -> tuple[frozenset[str], dict[str, tuple[str, ...]]]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        not_pollen, groups = _names(table.pop("not_pollen", []), "not_pollen"), table.pop("groups", {})
        if table or not isinstance(groups, dict):
            raise InputError(f"{next(iter(table), 'groups')} is not understood: give not_pollen and a [groups] table")
        if "not_pollen" in groups:
            raise InputError("not_pollen must stand above [groups]")
        return frozenset(not_pollen), {name: _names(members, name) for name, members in groups.items()}
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def read_reference(folder: Path) -> Reference:
    """List the examples by class and name. No file is opened yet."""
    if not folder.is_dir():
        raise NotFoundError(f"{folder}: there is no such folder")
    examples, skipped = [], []
    not_pollen: frozenset[str] = frozenset()
    groups: dict[str, tuple[str, ...]] = {}
    for entry in sorted(folder.iterdir(), key=natural_order):
        if entry.name.casefold() == CLASSES_FILE:
            not_pollen, groups = _read_classes(entry)
        elif not entry.is_dir() or entry.name.startswith((".", "__", "@")):
            skipped.append(f"{entry}: it is not a class's folder")
        elif not (paths := sorted(entry.iterdir(), key=natural_order)):
            skipped.append(f"{entry}: the folder is empty")
        else:
            for path in paths:
                if is_stack_file(path) and not path.is_dir():
                    examples.append(Example(entry.name, path))
                else:
                    skipped.append(f"{path}: it is not a stack file")
    if not examples:
        raise InputError(f"{folder} holds no examples: it needs a folder for each class, with one object per file")
    return Reference(tuple(examples), tuple(skipped), not_pollen, groups, folder)

"""The folders that add to the core. Each is imported by the first call that needs it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.util import find_spec

from ._figures import listed
from .errors import MissingFolder

# The folders that add to the core, each with those that it imports.
FOLDERS = {
    "scores": (),
    "formats": (),
    "multilabel": ("scores",),
    "analyses": ("scores",),
    "fitting": ("scores", "analyses"),
}


def has_folder(folder: str) -> bool:
    return find_spec(f"{__package__}.{folder}") is not None


def needs(folder: str) -> None:
    """Call this before importing a folder, which a vendored copy may lack."""
    if missing := [f"{name}/" for name in (folder, *FOLDERS[folder]) if not has_folder(name)]:
        raise MissingFolder(
            f"This call needs {listed(missing)}, which this copy of the library lacks. "
            f"Copy that into the package {__package__}, from the same release."
        )


def from_folders(module: str, homes: Mapping[str, str]) -> Callable[[str], object]:
    """A module's `__getattr__`, for public names that load on first use from their `homes`."""

    def attribute(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        folder = homes[name].partition(".")[0]
        if folder in FOLDERS:
            needs(folder)
        home = import_module(f".{homes[name]}", __package__)
        # Not kept, or a mock that was in place at first use would stay for good.
        return home if homes[name] == name else getattr(home, name)

    return attribute

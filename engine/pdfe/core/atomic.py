"""Write a file so that its name never shows half of it."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from pdfe.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that becomes `path` when the block succeeds, and is removed when it does not."""
    require_place(path)
    path = path.resolve()  # a link stays a link
    temporary = path.with_name(f".{path.name}.{uuid4().hex[:8]}.partial")
    try:
        yield temporary
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        if path.exists():
            temporary.chmod(path.stat().st_mode)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def require_place(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write {path.name} into.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file; name a file to write.")


def require_free(path: Path, overwrite: bool, objection: str = "exists") -> None:
    """Refuse before the work is done what could not, or should not, be written after it."""
    require_place(path)
    if path.exists() and not overwrite:
        raise InputError(f"{path} {objection}; choose another name, or pass --overwrite.")


def require_apart(output: Path, inputs: Iterable[str | Path]) -> None:
    """Refuse an output that is one of the inputs, under whatever name or link."""
    output = output.expanduser()
    for path in (Path(each).expanduser() for each in inputs) if output.is_file() else ():
        if path.exists() and output.samefile(path):
            raise InputError(f"The output would replace the catalogue {path.name}; choose another name.")


def remove_leftovers(folder: Path, paths: Iterable[Path]) -> None:
    """Remove the temporary files that killed writers of `paths` have left in `folder`."""
    names = {f".{path.name}" for path in paths}
    for leftover in folder.glob(".*.partial"):
        if leftover.name.rsplit(".", 2)[0] in names:
            leftover.unlink(missing_ok=True)

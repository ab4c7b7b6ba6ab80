"""Writing a file whole or not at all, and never over an input."""

import io
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from race4qg_hf.errors import UserError

AnyPath = str | os.PathLike[str]


def check_output(path: AnyPath, inputs: Iterable[AnyPath] = ()) -> None:
    """Raise `UserError` unless `write_whole(path, inputs)` may go ahead. Call it before slow work starts."""
    output = Path(path)
    if output.is_dir() or os.fspath(path).endswith(os.sep):
        raise UserError(f"{path} names a folder; give the name of a file to write")
    for source in map(Path, inputs):
        if source.is_file() and output.exists() and output.samefile(source):
            raise UserError(f"writing {path} would overwrite the input {source}; choose another name for the output")
    if _is_stream(output):
        return
    target = _follow_links(output)
    if not target.parent.is_dir():
        raise UserError(f"cannot write {path}: there is no folder {target.parent}; create it or choose another")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise UserError(f"cannot write {path}: it or its folder is read-only; choose another place")


@contextmanager
def write_whole(path: AnyPath, inputs: Iterable[AnyPath] = ()) -> Iterator[BinaryIO]:
    """Yield a binary file whose content reaches `path` only if the block ends without an error."""
    check_output(path, inputs)
    if _is_stream(Path(path)):
        buffer = io.BytesIO()
        yield buffer
        # Appending keeps what the shell's `>> log` has already put behind /dev/stdout.
        with Path(path).open("ab") as stream:
            stream.write(buffer.getbuffer())
        return
    target = _follow_links(Path(path))
    partial = target.with_name(f".race4qg-{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """Devices, pipes and open descriptors must be written to: a rename would replace them."""
    name = path.absolute()
    is_descriptor = name.parent == Path("/dev/fd") or name in (Path("/dev/stdout"), Path("/dev/stderr"))
    return is_descriptor or (path.exists() and not path.is_file())


def _follow_links(path: Path) -> Path:
    # Path.resolve raises RuntimeError on a loop of links before Python 3.13.
    return Path(os.path.realpath(path))

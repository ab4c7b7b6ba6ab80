"""Open a user's file or standard input, within the size limit, and turn its bytes into text."""

import io
import os
import re
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from race4qg_hf.errors import UserError

Source = str | os.PathLike[str]
MAX_BYTES = 50_000_000
TOO_LARGE = f"over the limit of {MAX_BYTES // 1_000_000} MB"
ZIP_SIGNATURE = b"PK\x03\x04"
# Word and Excel use this container for their old formats, and for any file with a password.
OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
CHUNK_BYTES = 1 << 20
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")


def source_name(path: Source) -> str:
    """Return what messages call the source."""
    return "Standard input" if path == "-" else os.fspath(path)


def extension(path: Source) -> str:
    return Path(path).suffix.lower()


@contextmanager
def open_source(path: Source, limited: bool = True) -> Iterator[IO[bytes]]:
    """Open a file, a pipe or `-` as a stream that can seek."""
    name = source_name(path)
    with ExitStack() as stack:
        try:
            stream: IO[bytes] = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
            if path == "-" or not Path(path).is_file():
                copy = stack.enter_context(tempfile.TemporaryFile())
                while not (limited and copy.tell() > MAX_BYTES) and (chunk := stream.read(CHUNK_BYTES)):
                    copy.write(chunk)
                stream = copy
        except FileNotFoundError as error:
            raise UserError(f"{name} does not exist; check the path.") from error
        except IsADirectoryError as error:
            raise UserError(f"{name} is a folder; give one file.") from error
        except OSError as error:
            raise UserError(f"{name} can't be opened ({error.strerror}); check its path and permissions.") from error
        if limited and stream.seek(0, io.SEEK_END) > MAX_BYTES:
            raise UserError(f"{name} is {TOO_LARGE}; split it, or save it without its pictures.")
        stream.seek(0)
        yield stream


def peek(stream: IO[bytes], size: int) -> bytes:
    """Return the first bytes, leaving the stream at its start."""
    start = stream.read(size)
    stream.seek(0)
    return start


@contextmanager
def open_text(stream: IO[bytes], name: str) -> Iterator[IO[str]]:
    """Decode a stream as it is read, with every kind of line end turned into a newline."""
    from ftfy import guess_bytes

    sample = peek(stream, MAX_BYTES // 5)
    if len(sample) == MAX_BYTES // 5:
        # Half a character at the cut would make UTF-8 look like another encoding. So cut on whichever side of
        # the last space leaves the even length that UTF-16 needs.
        sample = sample[: (sample.rfind(b" ") + 1) // 2 * 2]
    try:
        start, encoding = guess_bytes(sample)
        if len(CONTROL.findall(start, 0, CHUNK_BYTES)) > max(min(len(start), CHUNK_BYTES) / 50, 2):
            raise UserError(f"{name} is a binary file, or text in an unusual encoding; save text as UTF-8.")
        with io.TextIOWrapper(stream, "utf-8-sig" if start.startswith("\ufeff") else encoding) as text:
            yield text
    except UnicodeError as error:
        raise UserError(f"{name} is damaged or mixes encodings; save it again as UTF-8.") from error


@contextmanager
def reading_as(kind: str, name: str) -> Iterator[None]:
    """Blame the file for a reader's failure: on damaged input these libraries raise exceptions of every type."""
    try:
        yield
    except (UserError, ImportError, MemoryError):
        raise
    except Exception as error:
        raise UserError(f"{name} is damaged or is not {kind} ({type(error).__name__}); save it again.") from error


def check_unpacked_size(stream: IO[bytes], name: str) -> None:
    # zipfile never unpacks more than a member declares, so the declared sizes can be trusted.
    with zipfile.ZipFile(stream) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise UserError(f"{name} is {TOO_LARGE} when unpacked; split it, or save it without its pictures.")
    stream.seek(0)

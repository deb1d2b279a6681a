"""Reading and writing users' files: size limits, clear errors, and writes that never leave half a file."""

import os
import stat
from pathlib import Path

from opspec.errors import OpspecError

MEGABYTE = 1 << 20
MAX_FILE_SIZE = 8 * MEGABYTE


def display_path(path: str | Path, start: str | Path = os.curdir) -> str:
    """The path as it is printed: relative to `start`, with `/` and without `./`."""
    relative = os.path.relpath(path, start).replace(os.sep, "/")
    return os.fsencode(relative).decode("utf-8", "backslashreplace")


def read_bytes(path: str | Path, limit: int = MAX_FILE_SIZE) -> bytes:
    """The file's content. No more than the limit is read, so an endless file is refused too."""
    try:
        with open(path, "rb") as file:  # noqa: PTH123 - building a Path costs more than reading a page
            # A read sets aside all that it asks for, so ask for the limit only if the size was no guide, as in a pipe.
            expected = min(os.fstat(file.fileno()).st_size, limit)
            data = file.read(expected + 1)
            if len(data) > expected:
                data += file.read(limit - expected)
    except OSError as error:
        raise OpspecError(f"{display_path(path)}: cannot read: {error.strerror}") from None
    if len(data) > limit:
        raise OpspecError(f"{display_path(path)}: larger than the limit of {limit / MEGABYTE:g} MB")
    return data


def decode(data: bytes, path: str | Path) -> str:
    """The exact text of a file, with its BOM and line ends, so that writing it back changes no byte."""
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise OpspecError(f"{display_path(path)}:{line}: not UTF-8 text; save the file as UTF-8") from None


def read_exact_text(path: str | Path, limit: int = MAX_FILE_SIZE) -> str:
    """The text of a file that may be edited and written back: BOM and line ends are kept."""
    return decode(read_bytes(path, limit), path)


def read_text(path: str | Path, limit: int = MAX_FILE_SIZE) -> str:
    """The text of a file that is only read: no BOM, and CRLF as LF."""
    return read_exact_text(path, limit).removeprefix("\ufeff").replace("\r\n", "\n")


def holds(path: str | Path, content: str | bytes) -> bool:
    """Whether the file exists with exactly this content."""
    data = _encoded(content)
    file = Path(path)
    try:
        return file.stat().st_size == len(data) and file.read_bytes() == data
    except OSError:
        return False


def write_if_changed(path: str | Path, content: str | bytes, *, root: str | Path) -> bool:
    """Replace or create a file in one step, keeping its mode. Returns whether anything was written.

    `root` is the tree or output folder that the user named. Links are followed only while they stay inside it.
    """
    target = Path(os.path.realpath(path))
    if not target.is_relative_to(os.path.realpath(root)):
        raise OpspecError(f"{display_path(path)}: not written, because it leads outside {display_path(root)}")
    data = _encoded(content)
    if holds(target, data):
        return False
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _replace(target, data)
    except OSError as error:
        raise OpspecError(f"{display_path(path)}: cannot write: {error.strerror}") from None
    return True


def _encoded(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _replace(target: Path, data: bytes) -> None:
    # A sibling, because a rename is atomic only within one file system.
    draft = target.with_name(f".opspec-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            file.write(data)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)

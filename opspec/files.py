"""Reading and writing users' files: size limits, clear errors, and writes that never leave half a file."""

import errno
import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from opspec.errors import OpspecError

MEGABYTE = 1 << 20
MAX_FILE_SIZE = 8 * MEGABYTE
CONFLICT_ADVICE = "a merge conflict marker; resolve the conflict, and remove its markers"

_CONFLICT_MARKER = re.compile(r"(?:^|\A )(?:<{7}|>{7})(?!\S)", re.MULTILINE)  # A page's BOM is read as a space.


def display_path(path: str | Path, start: str | Path = os.curdir) -> str:
    """The path as it is printed: relative to `start`, with `/` and without `./`."""
    return os.fsencode(relative_path(path, start)).decode("utf-8", "backslashreplace")


def relative_path(path: str | Path, start: str | Path) -> str:
    """The way from `start` to the path, with `/`. On Windows there is none to another drive, so that is absolute."""
    try:
        way = os.path.relpath(path, start)
    except ValueError:
        way = os.path.abspath(path)  # noqa: PTH100
    return way.replace(os.sep, "/")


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


def conflict_markers(text: str) -> list[int]:
    """The offsets of the lines that git puts before and after a merge conflict."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return []
    return [marker.start() for marker in _CONFLICT_MARKER.finditer(text)]


def merged(text: str, path: str | Path) -> str:
    """The text of a file, unless it holds a merge conflict."""
    if markers := conflict_markers(text):
        line = text.count("\n", 0, markers[0]) + 1
        raise OpspecError(f"{display_path(path)}:{line}: {CONFLICT_ADVICE}")
    return text


def read_data_text(path: str | Path, limit: int = MAX_FILE_SIZE) -> str:
    """The text of a YAML or JSON file that users keep in git."""
    return merged(read_text(path, limit), path)


def holds(path: str | Path, content: str | bytes) -> bool:
    """Whether the file exists with exactly this content."""
    data = _encoded(content)
    file = Path(path)
    try:
        return file.stat().st_size == len(data) and file.read_bytes() == data
    except OSError:
        return False


def write_if_changed(path: str | Path, content: str | bytes, *, root: str | Path) -> bool:
    """Replace or create a file in one step, keeping its mode and owner. Returns whether anything was written.

    `root` is the tree or output folder that the user named. Links are followed only while they stay inside it.
    """
    target = Path(os.path.realpath(path))
    if not target.is_relative_to(os.path.realpath(root)):
        raise OpspecError(f"{display_path(path)}: not written, because it leads outside {display_path(root)}")
    data = _encoded(content)
    if holds(target, data):
        return False
    try:
        require_writable(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        _replace(target, data)
    except OSError as error:
        raise OpspecError(f"{display_path(path)}: cannot write: {error.strerror}") from None
    return True


def require_writable(file: str | Path) -> None:
    """Replacing a file needs only its folder's permission, and root needs none, so the file's own is looked at here."""
    with suppress(FileNotFoundError):
        if not Path(file).stat().st_mode & 0o222 or not os.access(file, os.W_OK):
            raise PermissionError(errno.EACCES, "the file is read-only", display_path(file))


def move_over(draft: Path, target: Path) -> None:
    """Put a finished file in the place of another, whose owner, group, mode and access lists stay as they are."""
    if target.is_file() and not target.is_symlink():
        import shutil

        old, new = target.stat(), draft.stat()
        if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
            try:
                os.chown(draft, old.st_uid, old.st_gid)
            except OSError:  # Only root can give a file away, so another user's is written in place.
                shutil.copyfile(draft, target)
                draft.unlink()
                return
        shutil.copystat(target, draft)
        os.utime(draft)
    draft.replace(target)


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
        move_over(draft, target)
    finally:
        draft.unlink(missing_ok=True)

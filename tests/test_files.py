import ntpath
import os
import stat
import subprocess
import sys
from types import SimpleNamespace

import pytest

from opspec.errors import OpspecError
from opspec.files import display_path, read_exact_text, read_text, write_if_changed


def test_text_reads_alike_however_it_was_saved(tmp_path):
    file = tmp_path / "页 面.md"
    file.write_bytes("\ufeff一\r\n二".encode())
    assert read_text(file) == "一\n二"
    assert read_exact_text(file) == "\ufeff一\r\n二"


def test_other_encodings_are_named_with_the_line(tmp_path):
    file = tmp_path / "a.md"
    file.write_bytes("# Abs\n\n算子".encode("gbk"))
    with pytest.raises(OpspecError, match=r"a\.md:3: not UTF-8"):
        read_text(file)


def test_size_limit(tmp_path):
    file = tmp_path / "a.md"
    file.write_text("12345")
    assert read_text(file, limit=5) == "12345"
    with pytest.raises(OpspecError, match="larger than the limit"):
        read_text(file, limit=4)


def test_a_file_of_unknown_size_is_read_up_to_the_limit():
    reader, writer = os.pipe()
    os.write(writer, b"12345")
    os.close(writer)
    assert read_text(f"/dev/fd/{reader}") == "12345"
    os.close(reader)
    with pytest.raises(OpspecError, match="larger than the limit"):
        read_text("/dev/zero")


def test_paths_print_relative(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert display_path("./a/../b/c.md") == display_path(tmp_path / "b/c.md") == "b/c.md"
    assert display_path(os.fsdecode(b"\xff.md")) == "\\xff.md"


def test_writes_only_changes_and_keeps_the_mode(tmp_path):
    file = tmp_path / "new" / "a.md"
    assert write_if_changed(file, "一\r\n", root=tmp_path)
    file.chmod(0o750)
    inode = file.stat().st_ino
    assert not write_if_changed(file, "一\r\n", root=tmp_path)
    assert file.stat().st_ino == inode
    assert write_if_changed(file, b"two", root=tmp_path)
    assert (file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (b"two", 0o750)
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.parametrize("path", ["file_link.md", "folder_link/a.md", "folder_link/new/a.md", "../outside/a.md"])
def test_nothing_is_written_outside_the_tree(tmp_path, path):
    tree, outside = tmp_path / "tree", tmp_path / "outside"
    tree.mkdir()
    outside.mkdir()
    (outside / "a.md").write_text("old")
    (tree / "file_link.md").symlink_to(outside / "a.md")
    (tree / "folder_link").symlink_to(outside)
    with pytest.raises(OpspecError, match="leads outside"):
        write_if_changed(tree / path, "new", root=tree)
    assert [(file.name, file.read_text()) for file in outside.iterdir()] == [("a.md", "old")]


def test_a_link_inside_the_tree_stays_a_link(tmp_path):
    (tmp_path / "a.md").write_text("old")
    (tmp_path / "b.md").symlink_to("a.md")
    write_if_changed(tmp_path / "b.md", "new", root=tmp_path)
    assert (tmp_path / "b.md").is_symlink()
    assert (tmp_path / "a.md").read_text() == "new"


def test_a_write_that_fails_halfway_leaves_the_old_file(tmp_path):
    (tmp_path / "a.md").write_text("old")
    code = (
        "import resource; from opspec.files import write_if_changed;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); write_if_changed('a.md', 'x' * 1000, root='.')"
    )
    done = subprocess.run([sys.executable, "-B", "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert "a.md: cannot write" in done.stderr
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.md", "old")]


def test_a_path_on_another_drive_prints_in_full(monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr("opspec.files.os", SimpleNamespace(path=ntpath, sep="\\", fsencode=os.fsencode))
        shown = [display_path(path, "C:\\work") for path in ("D:\\ops\\a.md", "C:\\work\\ops\\a.md")]
    assert shown == ["D:/ops/a.md", "ops/a.md"]

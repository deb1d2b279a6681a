import os
import subprocess
import time
from types import SimpleNamespace

import pytest

from opspec.errors import OpspecError
from opspec.tree import listing
from opspec.tree.pages import find_trees
from opspec.tree.root import find_root


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(*files):
        """Each is `path` or `path=text`."""
        for file in files:
            name, _, text = file.partition("=")
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text.encode())

    return make


def pages(*paths):
    [tree] = find_trees(paths or ["."])
    return tree.pages


def git(*words):
    return subprocess.run(["git", *words], check=True, capture_output=True, text=True).stdout


def test_pages_are_sorted_and_listed_once(make):
    make("b/算子 a&b.md", "a/README.MD", "a/a.cpp", ".gitcode/x.md", "env/pyvenv.cfg", "env/x.md", "node_modules/x.md")
    assert pages(".", "b", "./a/../a/README.MD") == [".gitcode/x.md", "a/README.MD", "b/算子 a&b.md"]


def test_ignore_files_hide_what_git_would_hide(make):
    make(".gitignore=build/\n/top.md\n*.tmp.md\n!keep.tmp.md\nout/*\n!out/docs/\n[\n", "a/.gitignore=b.md\r\n!c.tmp.md")
    make("build/x.md", "a/build/x.md", "top.md", "a/top.md", "x.tmp.md", "keep.tmp.md", "a/b.md", "b.md")
    make("a/c.tmp.md", "out/x.md", "out/docs/x.md", "out/other/x.md")
    git("init", "-q")
    expected = sorted(git("ls-files", "--others", "--exclude-standard", "*.md").split())
    assert pages() == expected == ["a/c.tmp.md", "a/top.md", "b.md", "keep.tmp.md", "out/docs/x.md"]
    assert pages("a") == ["a/c.tmp.md", "a/top.md"]


def test_tracked_or_named_pages_are_found_despite_ignore_files(make):
    make(".gitignore=log/", "math/log/README.md", "math/log/scratch.md")
    git("init", "-q")
    git("add", "-f", "math/log/README.md")
    assert pages() == ["math/log/README.md"]
    assert pages("math/log/scratch.md") == ["math/log/scratch.md"]
    assert len(pages("math/log")) == 2


def test_exclude_hides_named_files_too(make):
    make(".opspec.yaml=exclude: [old/, '*_draft.md']", "old/a.md", "a_draft.md", "a.md")
    assert pages() == pages("old/a.md", "a_draft.md", "a.md") == ["a.md"]


def test_links_are_followed_only_to_files_inside_the_tree(make, tmp_path):
    make("tree/.opspec.yaml", "tree/a.md", "outside/secret.md")
    for name, target in {"in.md": "a.md", "out.md": "../outside/secret.md", "up": "..", "broken.md": "no"}.items():
        (tmp_path / "tree" / name).symlink_to(target)
    assert pages("tree") == ["a.md", "in.md"]


def test_an_inner_tree_has_its_own_settings(make, tmp_path):
    make("a.md", "inner/.opspec.yaml=exclude: [b.md]", "inner/a.md", "inner/b.md")
    found = {tree.root: tree.pages for tree in find_trees(["."])}
    assert found == {tmp_path: ["a.md"], tmp_path / "inner": ["a.md"]}


def test_root(make, tmp_path):
    make("set/.opspec.yaml", "set/a/b.md", "git/.git/HEAD", "git/a/b.md", "copy/docs/zh/op_list.md", "copy/a/b.md")
    make("loose/a/b.md")
    roots = [find_root(f"{name}/a/b.md") for name in ("set", "git", "copy", "loose")]
    assert roots == [tmp_path / "set", tmp_path / "git", tmp_path / "copy", tmp_path]


def test_a_missing_path_gets_a_hint(make):
    make("norm/a.md")
    with pytest.raises(OpspecError, match="nrom: no such file or folder; did you mean 'norm'"):
        find_trees(["nrom"])


def as_on_windows():
    """`os`, where a folder cannot be opened and `st_ctime` never changes."""

    def refuse(*_):
        raise PermissionError

    def stat(path):
        return SimpleNamespace(st_ctime_ns=1, st_mtime_ns=os.lstat(path).st_mtime_ns)

    return SimpleNamespace(**vars(os) | {"open": refuse, "stat": stat, "supports_dir_fd": set()})


@pytest.mark.parametrize("system", [os, as_on_windows()], ids=["posix", "windows"])
def test_a_cached_listing_stands_until_something_changes(make, tmp_path, monkeypatch, system):
    monkeypatch.setattr(listing, "os", system)
    make("a/a.md", ".gitignore=")
    (tmp_path / "empty/deep").mkdir(parents=True)
    walks = []
    walk = listing._walk
    monkeypatch.setattr(listing, "_walk", lambda *args: walks.append(1) or walk(*args))
    monkeypatch.setattr(listing, "SETTLING_NANOSECONDS", 20_000_000)
    steps = [
        (lambda: None, ["a/a.md"]),
        (lambda: make("empty/deep/b.md"), ["a/a.md", "empty/deep/b.md"]),
        (lambda: make(".gitignore=b.md"), ["a/a.md"]),
        (lambda: (tmp_path / "a/a.md").rename(tmp_path / "a/c.md"), ["a/c.md"]),
    ]
    for number, (change, expected) in enumerate(steps, 1):
        change()
        time.sleep(0.03)
        assert pages() == pages() == expected
        assert len(walks) == number

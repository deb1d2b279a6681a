"""Ignore patterns, against git itself."""

import os
import random
import subprocess
from itertools import product

import pytest

from opspec.tree.pages import find_trees
from opspec.tree.patterns import Patterns

FOLDERS = ["", "a/", "d/", "keep/", "a/a/", "a/d/", "keep/d/", "a/d/keep/", "算/", "b c/", "x.md/"]
NAMES = ["6.md", "a.md", "B.md", "算.md", "[a].md", "!a.md", "#.md", "-.md"]
FILES = [folder + name for folder, name in product(FOLDERS, NAMES)]
PARTS = [
    "a",
    "d",
    "keep",
    "算",
    "b c",
    "x.md",
    *NAMES,
    "*",
    "*",
    "**",
    "**",
    "***",
    "*.md",
    "?.md",
    "???.md",
    "?",
    "k*p",
]
PARTS += [
    "[a-c].md",
    "[!a].md",
    "[^0-9]*",
    "[[:digit:][:upper:]].md",
    "[[:no:]]*",
    "[]6].md",
    "[a-].md",
    "[c-a]*",
    "[a",
]
PARTS += [r"\[a\].md", r"\!a.md", r"\#.md", r"[\-a].md", "a\\", r"b\ c", "**.md", "[]", "[!]", "[[]a].md", ""]
REPORTED = [["keep/**", "!keep/6.md"], ["a/**/"], ["*.md", "!d/"], ["a/", "!a/6.md"], ["*", "!*/", "!6.md"]]


def random_lines(chance):
    def line():
        path = "/".join(chance.choices(PARTS, k=chance.choice([1, 1, 2, 2, 3])))
        return chance.choice(["", "", "", "!", "/", "!/"]) + path + chance.choice(["", "", "", "/", "/", " "])

    return [line() for _ in range(chance.randint(1, 6))]


def git(folder, *words):
    words = ["git", "-C", folder, "-c", f"core.excludesFile={os.devnull}", "-c", "user.name=a", *words]
    environment = os.environ | {"EMAIL": "a@example.com"}
    return subprocess.run(words, check=True, capture_output=True, env=environment).stdout.decode()


def seen_by_git(root):
    listed = git(root, "ls-files", "-z", "--others", "--exclude-standard").split("\0")
    return sorted(path for path in listed if path.endswith(".md"))


@pytest.fixture
def root(tmp_path):
    for file in FILES:
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).touch()
    git(tmp_path, "init", "-q")
    return tmp_path


def test_one_list_hides_what_git_hides_in_a_walk_and_as_the_exclude_setting(root):
    chance = random.Random(1)
    for lines in [*REPORTED, *(random_lines(chance) for _ in range(int(os.environ.get("ROUNDS", 150))))]:
        (root / ".gitignore").write_text("\n".join(lines), "utf-8")
        patterns, expected = Patterns(lines), seen_by_git(root)
        assert find_trees([root], cache=False)[0].pages == expected, lines
        assert sorted(file for file in FILES if not patterns.matches(file)) == expected, lines


def test_nested_ignore_files_combine_as_in_git(root):
    chance = random.Random(2)
    for _ in range(int(os.environ.get("ROUNDS", 80))):
        lists = {file: random_lines(chance) for file in (".gitignore", "a/.gitignore", ".git/info/exclude")}
        for file, lines in lists.items():
            (root / file).write_bytes(chance.choice(["\n", "\r\n"]).join([*lines, ""]).encode())
        expected = seen_by_git(root)
        assert find_trees([root], cache=False)[0].pages == expected, lists
        if inside := [page for page in expected if page.startswith("a/d/")]:
            assert find_trees([root / "a/d"], cache=False)[0].pages == inside, lists


def test_a_linked_worktree_has_the_exclude_file_of_its_repository(root):
    git(root, "commit", "--allow-empty", "-m", "Start")
    git(root, "worktree", "add", "linked")
    (root / ".git/info/exclude").write_text("private.md\n")
    for name in ("private.md", "public.md"):
        (root / "linked" / name).touch()
    assert find_trees([root / "linked"])[0].pages == seen_by_git(root / "linked") == ["public.md"]

"""A site holds nothing that the tree keeps to itself."""

import subprocess
from base64 import b64encode

import pytest

from opspec.site.links import public_address

SECRET = b"top-secret!!"


def leaks(site):
    files = (file for file in site.rglob("*") if file.is_file())
    return [file for file in files if any(form in file.read_bytes() for form in (SECRET, b64encode(SECRET)))]


def test_only_files_that_are_meant_for_readers_are_published(cli, tmp_path):
    tree = tmp_path / "tree"
    folders = ["excluded", "ignored", ".hidden", "node_modules"]
    private = [f"{folder}/a.{suffix}" for folder in folders for suffix in ("png", "svg", "md")] + ["a.local.png"]
    public = ["figures/a.png", "ignored/tracked.png"]
    for name in private + public:
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_bytes(SECRET if name in private else b"picture")
    links = {f"link{number}.{name.rpartition('.')[2]}": name for number, name in enumerate(private)}
    for name, target in (links | {"way": ".hidden", "alias.png": "figures/a.png", "alias.md": "README.md"}).items():
        (tree / name).symlink_to(target)
    (tree / ".gitignore").write_text("ignored/\n*.local.png\n")
    (tree / ".opspec.yaml").write_text("exclude: [excluded/]\n")
    linked = [*private, *public, *links, "way/a.png", "alias.png"]
    (tree / "README.md").write_text("\n".join(f"![]({name}) [a]({name})" for name in linked))
    subprocess.run("git init -q && git add -f ignored/tracked.png", shell=True, cwd=tree, check=True)
    assert cli("site", tree, "-o", tmp_path / "site").status == 0
    assert leaks(tmp_path / "site") == []
    assert all((tmp_path / "site" / name).is_file() for name in [*public, "alias.png", "alias.html"])


@pytest.mark.parametrize("in_settings", [False, True])
def test_the_repository_is_linked_without_its_credentials(cli, tmp_path, in_settings):
    url, tree = f"https://user:{SECRET.decode()}@git.invalid/ops.git", tmp_path / "tree"
    tree.mkdir()
    (tree / "a.md").write_text("[a](a.cpp)")
    (tree / ".opspec.yaml").write_text(f"site: {{repository: '{url}'}}" if in_settings else "")
    result = cli("site", tree, "-o", tmp_path / "site", *([] if in_settings else ["--repo-url", url]))
    assert (result.status, leaks(tmp_path / "site")) == (0, [])
    assert '"https://git.invalid/ops/blob/HEAD/a.cpp"' in (tmp_path / "site/a.html").read_text("utf-8")


@pytest.mark.parametrize("user", ["", "token@", "u:p@", "u@mail:p@ss@", "u:p/a#s?s@"])
@pytest.mark.parametrize("rest", ["host/ops", "host:8443/ops", "[::1]:80/ops"])
def test_every_form_of_secret_is_left_out(user, rest):
    assert public_address(f"https://{user}{rest}?private_token=t") == f"https://{rest}"


def test_an_at_sign_in_the_path_stays():
    assert public_address("https://host:80/ops/blob/v@1") == "https://host:80/ops/blob/v@1"

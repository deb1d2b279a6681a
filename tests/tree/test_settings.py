import json
from importlib.resources import files

import jsonschema
import pytest
import yaml

from checks.schemas import schema_texts
from opspec.errors import OpspecError
from opspec.tree.settings import Settings, load_settings

FULL = """\
version: 1
exclude: [experimental/]
products:
  ascend960:
    name: Ascend 960系列产品
    marker: "960_1"
lint:
  ignore: [link]
"""
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 10))


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text):
        (tmp_path / ".opspec.yaml").write_bytes(text.encode())
        return load_settings(tmp_path)

    return load


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n", "lint:\n  # ignore: [link]\nexclude:\n  -\n"])
def test_empty_settings_are_the_defaults(load, text):
    assert load(text) == Settings()


def test_settings_read_alike_however_they_were_saved(load):
    clean = load(FULL)
    assert clean.catalog.by_marker("960_1").name == "Ascend 960系列产品"
    assert clean.lint.ignore == ("link",)
    assert load("\ufeff" + FULL.replace("\n", "\r\n").replace('"', "").rstrip()) == clean


def test_settings_read_alike_however_they_were_typed(load):
    clean = load("exclude: [a/, B/]\nlint:\n  extend_select:\n  - drift\n  per_file_ignores: {A-b.md: [link]}\n")
    typed = "Exclude：【a/，B/】 # 注\nLINT：\n\u3000Extend-Select:\n\u3000-\u3000drift\n"
    typed += " per_file_ignores:\u00a0{A-b.md: [link]}"
    assert load(typed) == clean
    assert clean.lint.per_file_ignores == {"A-b.md": ("link",)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lint:\n  ignor: [link]\n", r":2: unknown field 'ignor'; did you mean 'ignore'"),
        ("\nexclude: experimental\n", r":2: 'exclude' must be a list"),
        ("lint:\n  select: link\n", r":2: 'select' must be a list"),
        ("exclude:\n  - a\n  - [b]\n", r":3: each item of 'exclude' must be text"),
        ("products:\n  ascend950:\n    nmae: x\n", r":3: unknown field 'nmae'"),
        ("\nproducts:\n  ascend970: {marker: a}\n", r":2: .*needs a name"),
        ("version: 2\nnew_field: 1\n", r":1: version is 2.*upgrade opspec"),
        ("exclude: [a]\nexclude: [b]\n", r":2: 'exclude' is given twice"),
        ("Lint:\n  Select: link\n", r":2: 'select' must be a list"),
        ("lint:\n\tignore: []\n", r":2: "),
        ("exclude: [a]\n---\nlint: {}\n", "several YAML documents"),
        ("exclude: !!python/object/apply:print [a]\n", r":1: .*constructor"),
        ("exclude: !!int a\n", "not valid YAML"),
        ("exclude: \0\n", "not valid YAML"),
        pytest.param(LAUGHS, "aliases repeat more than", id="aliases"),
        ("exclude: &a [*a]\n", "aliases repeat more than"),
        pytest.param("exclude: " + "[" * 40 + "]" * 40, "nested more than", id="nesting"),
    ],
)
def test_mistakes_are_located(load, text, message):
    with pytest.raises(OpspecError, match=rf"^\.opspec\.yaml.*{message}"):
        load(text)


@pytest.mark.parametrize(("name", "text"), schema_texts().items(), ids=list(schema_texts()))
def test_shipped_schemas_are_current(name, text):
    assert (files("opspec") / "schemas" / name).read_text("utf-8") == text, "run `python -m checks.schemas`"
    jsonschema.Draft202012Validator.check_schema(json.loads(text))


def test_settings_fit_the_shipped_schema():
    jsonschema.validate(yaml.safe_load(FULL), json.loads(schema_texts()["settings.schema.json"]))

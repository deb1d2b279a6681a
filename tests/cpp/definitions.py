"""Small operator definitions for tests."""

from pathlib import Path

from opspec.sources.definition import read_definitions


def make_definition(*statements):
    """Each statement is one of the constructor's, without `this->`."""
    body = "".join(f"this->{statement};\n" for statement in statements)
    text = f"class Demo : public OpDef {{ public: explicit Demo(const char* name) : OpDef(name) {{\n{body}}} }};"
    return read_definitions(Path("demo_def.cpp"), text, lambda path: None)[0]

import random
from pathlib import Path

import pytest

from opspec.errors import OpspecError
from opspec.sources.definition import read_definitions

ALIASES = "using D = ge::DataType; using V = std::vector<D>; "


def source(body, before="", members=""):
    return f"""{before}
{ALIASES}class Demo : public OpDef {{
public:
    explicit Demo(const char* name) : OpDef(name)
    {{
{body}
    }}
{members}
}};
"""


def define(body, before="", members="", headers=None):
    [definition] = read_definitions(Path("op/demo_def.cpp"), source(body, before, members), (headers or {}).get)
    return definition


PLAIN = """this->Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_BF16, ge::DT_FLOAT})
    .Format({ge::FORMAT_ND, ge::FORMAT_NCHW, ge::FORMAT_ND});
// this->Input("gone");
this->Input("axes").ParamType(OPTIONAL).ValueDepend(OPTIONAL).DataTypeList({ge::DT_INT64});
this->Output("y").ParamType(DYNAMIC).Follow("x");
this->Attr("keep").AttrType(OPTIONAL).Bool(false);
this->AICore().AddConfig("ascend950");"""


def test_slots_keep_order_presence_and_line():
    definition = define(PLAIN)
    assert [(s.name, s.role, s.index, s.presence, s.line) for s in definition.slots] == [
        ("x", "input", 0, "required", 6),
        ("axes", "input", 1, "optional", 9),
        ("y", "output", 0, "dynamic", 10),
        ("keep", "attr", 0, "optional", 11),
    ]
    assert definition.inputs[0].dtypes == definition.outputs[0].dtypes == ("float32", "bfloat16")
    assert [slot.dtype_columns for slot in definition.inputs] == [{"ascend950": ("float32", "bfloat16", "float32")}, {}]
    assert definition.inputs[0].formats == ("ND", "NCHW")
    assert [slot.value_dependent for slot in definition.inputs] == [False, True]
    assert definition.products == {"ascend950": 12}


def test_crlf_changes_nothing():
    text = source(PLAIN, "#define UNUSED \\\n 1")
    assert read_definitions(Path("a"), text.replace("\n", "\r\n"), {}.get) == read_definitions(Path("a"), text, {}.get)


@pytest.mark.parametrize(
    ("before", "expression"),
    [
        ("static const std::vector<ge::DataType> T = {ge::DT_INT8, ge::DT_BOOL};", "T"),
        ("#define T \\\n {ge::DT_INT8, ge::DT_BOOL}", "T"),
        ("#define T(...) {__VA_ARGS__}\n#define D(n) ge::DT_##n", "T(D(INT8), D(BOOL))"),
        ("#if 0\n#define T {ge::DT_FLOAT}\n#else\n#define T {ge::DT_INT8, ge::DT_BOOL}\n#endif", "T"),
        ('std::map<std::string, V> T = {{"a", {DT_FLOAT}}, {"b", {DT_INT8, DT_BOOL}}};', 'T.find("b")->second'),
        ("struct P { V all; V Get() const { return all; } }; const P T{{DT_INT8, DT_BOOL}};", "{T.Get()}"),
        ("const V T = {{DT_INT8, DT_BOOL}};", "T"),
        ("V Make() { V t{size_t(2), DT_INT8}; t.push_back(DT_BOOL); return t; }", "Make()"),
        ("constexpr std::array T{DT_INT8, DT_BOOL};", "std::vector<ge::DataType>(T.begin(), T.end())"),
        (
            "const V A = {DT_INT8, DT_BOOL};"
            "V Make() { V all; for (size_t i = 0; i < A.size() * 2; ++i) { all.push_back(A[i % 2]); } return all; }",
            "Make()",
        ),
        (
            "D Map(D d) { switch (d) { case DT_FLOAT: case DT_BF16: return DT_INT8; default: return DT_BOOL; } }"
            "V Make(V in) { V out; std::for_each(in.begin(), in.end(), [&](D d) { out.push_back(Map(d)); });"
            "return out; }",
            "Make({DT_FLOAT, DT_INT32, DT_BF16})",
        ),
    ],
)
def test_dtypes_given_indirectly(before, expression):
    assert define(f'this->Input("x").DataType({expression});', before).inputs[0].dtypes == ("int8", "bool")


@pytest.mark.parametrize(
    "prepare",
    ["V t = Elsewhere();", "V t = {DT_INT8}; Extend(t);", "V t = {DT_INT8}; if (Flag()) { t.push_back(DT_BOOL); }"],
)
def test_dtypes_that_cannot_be_settled_are_unknown(prepare):
    assert define(f'{prepare} this->Input("x").DataType(t);').inputs[0].dtypes == ()


def test_inputs_declared_by_loops_helpers_and_included_macros():
    definition = define(
        'const char* names[] = {"a", "b"};\nfor (auto n : names) { this->Input(n); }\n'
        'Add(*this, "c");\nTENSOR(Input, d)',
        '#include "../common/util.h"\nvoid Add(OpDef& op, const char* name) { op.Input(name); }',
        headers={Path("common/util.h"): "#define TENSOR(KIND, NAME) \\\n this->KIND(#NAME);\n"},
    )
    assert [(slot.name, slot.line) for slot in definition.inputs] == [("a", 7), ("b", 7), ("c", 9), ("d", 10)]


def test_a_config_overrides_dtypes_on_its_chips_alone():
    definition = define(
        """this->Input("x").DataType({DT_FLOAT});
        this->AICore().AddConfig("ascend910b");
        OpAICoreConfig config = Small();
        this->AICore().AddConfig("kirinx90", config);
        config.Input("x").DataType({DT_BF16});
        this->AICore().AddConfig("ascend950", config);""",
        members='OpAICoreConfig Small() const { OpAICoreConfig c; c.Input("x").DataType({DT_INT8}); return c; }',
    )
    [x] = definition.inputs
    assert x.dtypes_by_product == {"ascend910b": ("float32",), "kirinx90": ("int8",), "ascend950": ("bfloat16",)}
    assert x.dtypes == ("float32", "int8", "bfloat16")


def test_tensors_declared_only_in_a_config():
    definition = define('OpAICoreConfig c; c.Input("x").DataType({DT_INT8}); this->AICore().AddConfig("ascend950", c);')
    assert [(slot.name, slot.dtypes) for slot in definition.inputs] == [("x", ("int8",))]


@pytest.mark.parametrize(
    ("call", "kind", "default"),
    [
        ("Int(-1)", "int", -1),
        ("Int(static_cast<int>(ge::DT_BF16))", "int", 27),
        ("Float(EPS)", "float", 1e-5),
        ("Float(1.0f / 4)", "float", 0.25),
        ("Bool(0)", "bool", False),
        ('String("mean")', "string", "mean"),
        ("ListInt(std::vector<int64_t>{1, 2})", "list_int", (1, 2)),
        ("ListInt()", "list_int", None),
        ("Int(ELSEWHERE)", "int", None),
    ],
)
def test_attribute_defaults(call, kind, default):
    [attr] = define(f'this->Attr("a").AttrType(OPTIONAL).{call};', "constexpr float EPS = 1e-5f;").attrs
    assert (attr.attr_type, attr.default, type(attr.default)) == (kind, default, type(default))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('if (Flag()) { this->Input("x"); }', ":6: cannot tell which parameters"),
        ("this->Input(Name());", ":6: cannot tell which parameter"),
        ("TENSOR(x);", ":6: the macro TENSOR"),
        ("while (true) {}", "steps"),
        ("Demo(name);", "nested too deeply"),
        ('this->Input("x" ..', "cannot be parsed"),
    ],
)
def test_positions_are_never_guessed(body, message):
    with pytest.raises(OpspecError, match=message):
        define(body)


def test_runaway_macros_are_refused():
    macros = "#define M0 x\n" + "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(30))
    with pytest.raises(OpspecError, match="expands too far"):
        define("M30;", macros)


def test_damaged_code_gives_a_result_or_a_clear_error():
    text, rng, read = source(PLAIN, "#define A(x) x\nconst V T(2, DT_INT8);"), random.Random(0), 0
    for _ in range(400):
        start = rng.randrange(len(text))
        damaged = text[:start] + rng.choice(["", "(", "}", '"', "#", "A(", "[", "="]) + text[start + rng.randrange(9) :]
        try:
            read += len(read_definitions(Path("a"), damaged, {}.get))
        except OpspecError as error:
            assert str(error).startswith("a:")
    assert read > 50

import random

import pytest

from opspec.extract.page import read_page
from tests.extract.structure.test_outlines import API_PAGE, api_page, outline
from tests.pages import pipe_table


def page(usage="-", failure="x是空指针。", constraint="无。", example=""):
    parameters = pipe_table(
        "参数名 | 输入/输出 | 使用说明", "x | 输入 | -", f"bias | 输入 | {usage}", "gain | 输入 | -", "mode | 输入 | -"
    )
    returns = pipe_table("返回码 | 错误码 | 描述", f"ACLNN_ERR_PARAM_NULLPTR | 161001 | {failure}")
    arguments = "aclTensor* x, aclTensor* bias, aclTensor* gain, int mode"
    text = api_page(arguments, f"{parameters}\n\n- **返回值：**\n\n{returns}")
    return f"{text}\n## 约束说明\n\n- {constraint}\n\n## 调用示例\n\n```cpp\n{example}\n```\n"


def optional(**parts):
    return " ".join(param.name for param in outline(page(**parts), API_PAGE).params if param.optional)


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ("关闭此功能可传入nullptr。", "bias"),
        ("不指定offset可传入None。", "bias"),
        ("训练需要输入，别的场景输入nullptr。", "bias"),
        ("可传入None表示长度取自x。", "bias"),
        ("类型跟随x或为空指针。", "bias"),
        ("不传值则按0计算。", "bias"),
        ("其他类型可省略。", "bias"),
        ("非空时是一维。", "bias"),
        ("为空时按0计算。", "bias"),
        ("mode为1时必须传入。", "bias"),
        ("长度为2，暂未支持。", "bias"),
        ("若传入空指针gain，则是二维。", "gain"),
        ("other为nullptr时长度为1。", ""),
        ("不支持空Tensor或空指针。", ""),
        ("不允许传入空指针。", ""),
        ("传入nullptr暂不支持。", ""),
        ("shape可以为空。", ""),
        ("(batch, n)，batch可不存在。", ""),
        ("支持none、sum。", ""),
        ("mode为0时输出为None。", ""),
        ("其中不能有空指针。", ""),
        ("必须传入。", ""),
    ],
)
def test_in_its_own_row(usage, expected):
    assert optional(usage=usage) == expected


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        ("mode为0时，如果bias传入的是nullptr，则不写结果。", "bias"),
        ("bias若非空，长度为n。", "bias"),
        ("x、bias（非空场景）的数据类型相同。", "bias"),
        ("要跳过这一步，传入bias=nullptr即可。", "bias"),
        ("bias目前用不到，传空指针即可。", "bias"),
        ("bias仅当x，gain数据类型为INT8时生效，别的类型需要传入nullptr。", "bias"),
        ("浮点场景：不能传入bias、gain。", "bias gain"),
        ("x必填，gain可选。", "gain"),
        ("bias为预留参数。", "bias"),
        ("bias，gain非空时，长度相同。", "bias gain"),
        ("长度同gain，bias可以为空指针。", "bias"),
        ("mode为1时，bias不能为nullptr。", "bias"),
        ("bias、gain不能为空指针。", ""),
        ("不支持bias为空指针。", ""),
        ("bias为空指针时报错。", ""),
        ("只支持bias不是nullptr的场景。", ""),
        ("等价于Other(x, gain, other, nullptr)。", ""),
    ],
)
def test_in_a_constraint(constraint, expected):
    assert optional(constraint=constraint) == expected


@pytest.mark.parametrize(
    ("failure", "expected"),
    [
        ("x是空指针或bias与gain同为空指针。", "bias gain"),
        ("x为空指针，或者bias、gain全为空指针。", "bias gain"),
        ("x、bias（mode < 2时）是空指针。", "bias"),
        ("x是空指针，或训练模式下gain是空指针。", "gain"),
        ("bias是空指针且mode为1。", "bias"),
        ("x、bias、gain其中一个为空指针。", ""),
        ("x为空指针，bias为空指针。", ""),
    ],
)
def test_in_a_return_code(failure, expected):
    assert optional(failure=failure) == expected


@pytest.mark.parametrize(
    ("setup", "arguments", "expected"),
    [
        ("", "x, nullptr, pick(a, b), 1", "bias"),
        ("", "x, b, /* unused, */ (aclTensor*)NULL,\n 1", "gain"),
        ("aclTensor* b = nullptr; // b stays null", "x, b, g, 1", "bias"),
        ("aclTensor* b = nullptr; Create(&b);", "x, b, g, 1", ""),
        ("", "x, nullptr, 1", ""),
        ("//", "x, nullptr, g, 1", ""),
    ],
)
def test_in_the_example(setup, arguments, expected):
    gap = " " if setup == "//" else "\n"
    example = f"{setup}{gap}ret = aclnnDemoGetWorkspaceSize({arguments}, &size, &executor);"
    assert optional(example=example) == expected


def test_the_example_counts_for_a_parameter_without_a_row():
    text = page(example="ret = aclnnDemoGetWorkspaceSize(x, b, nullptr, 1, &size, nullptr);")
    listed = "".join(line for line in text.splitlines(keepends=True) if "gain | 输入" not in line)
    assert listed != text
    assert [param.name for param in outline(listed, API_PAGE).params if param.optional] == ["gain"]


def test_a_null_in_the_example_only_lifts_the_demand():
    (plain,), (shown,) = (
        read_page(page(example=f"ret = aclnnDemoGetWorkspaceSize(x, {bias}, g, 1, &size, &executor);"), API_PAGE).specs
        for bias in ("b", "nullptr")
    )
    assert {rule.expr for rule in plain.rules} ^ {rule.expr for rule in shown.rules} == {"present(bias)"}
    assert shown.statements == plain.statements


def test_text_that_does_not_name_a_parameter_never_makes_it_optional():
    words = ["bias", "mode", "传入", "空指针", "nullptr", "存在", "省略", "必填", "报错", *"不可为空时若或、，（）非"]
    chance = random.Random(0)
    for _ in range(100):
        text = "".join(f"{word} " for word in chance.choices(words, k=chance.randint(1, 12)))
        assert optional(usage=text, constraint=text, failure=text) in ("", "bias"), text

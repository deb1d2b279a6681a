import random

import pytest

from opspec.catalog.products import PRODUCTS

OLD, NEW = "Atlas A3 训练系列产品/Atlas A3 推理系列产品", "Atlas A3系列产品"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"|{OLD}|√|", f"|{NEW}|√|"),
        (
            "<term>Atlas A2 训练系列产品 / Atlas 800I A2 推理产品 / A200I A2 Box 异构组件</term>",
            "<term>Atlas A2系列产品</term>",
        ),
        ("在Ascend 950PR/Ascend 950DT产品上", "在Ascend 950PR&950DT系列产品上"),
        ("在<term>Ascend 950PR/Ascend 950DT</term>产品上", "在<term>Ascend 950PR&950DT系列产品</term>上"),
        ("- 950系列产品：取值", "- Ascend 950PR&950DT系列产品：取值"),
        ("ａｔｌａｓ　Ａ３系列产品", NEW),
        (f"<term><term> {OLD} </term></term>", f"<term>{NEW}</term>"),
        ("<term>Atlas A3 训练系列产品</term>/<term>Atlas A3 推理系列产品</term>", f"<term>{NEW}</term>"),
        ("<term>Atlas A3</term>系列产品：支持", f"<term>{NEW}</term>：支持"),
        (f"<term>{OLD}、Atlas 训练系列产品</term>", f"<term>{NEW}</term>、<term>Atlas训练系列产品</term>"),
        ("Atlas A2/A3 训练/推理系列产品", "Atlas A2系列产品、Atlas A3系列产品"),
        (f"[{OLD}](<{OLD}.md>)", f"[{NEW}](<{OLD}.md>)"),
        (f'<a href="{OLD}.md">{OLD}</a>', f'<a href="{OLD}.md">{NEW}</a>'),
        (f"<!-- | {OLD} | √ | -->", f"<!-- | {NEW} | √ | -->"),
        ("__Ascend 950PR/Ascend&nbsp;950DT__", "__Ascend 950PR&950DT系列产品__"),
        (f"    <td>{OLD}</td>", f"    <td>{NEW}</td>"),
        (f"## {OLD}", f"## {NEW}"),
    ],
)
def test_fix(fixed, before, after):
    assert fixed(f"# 页\n\n{before}\n", "product") == f"# 页\n\n{after}\n"


@pytest.mark.parametrize(
    "text",
    [
        f"`{OLD}`",
        f"~~~\n{OLD}\n~~~",
        f"<!-- `{OLD}` -->",
        f"<code>{OLD}</code>",
        f"输出：\n\n    {OLD}",
        "https://example.com/昇腾950AI处理器/a",
        "Ascend 950PR&amp;950DT系列产品",
        "Atlas A2/A3系列产品、Kirin X90/Kirin 9030处理器系列产品",
        "在Ascend910B、Atlas A2、Atlas 800T A2或Ascend 950PR产品上，传入ascend950。",
        "<term>CPU支持的数据类型</term>",
    ],
)
def test_left_alone(lint, text):
    assert lint(text, "product") == []


def test_half_a_product_is_widened_only_on_request(fixed, lint):
    text = "| Atlas A2训练系列产品 | √ |"
    assert [(found.rule, found.fix) for found in lint(text, "product")] == [("product/partial-name", "unsafe")]
    assert fixed(text, "product") == text
    assert fixed(text, "product", "--unsafe-fixes") == "| Atlas A2系列产品 | √ |"


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("<term>Atlas A3系烈产品</term>", "Atlas A3系列产品"),
        ("<term>Atlas A2</term>", "Atlas A2系列产品"),
        ("仅Atlas 推里系列产品支持", "Atlas推理系列产品"),
    ],
)
def test_an_unknown_name_gets_a_guess(lint, text, meant):
    (found,) = lint(text, "product")
    assert (found.rule, found.hint, found.fix) == ("product/unknown-name", f"did you mean `{meant}`?", "unsafe")


@pytest.mark.parametrize(
    "text",
    [
        "<term>Ascend 970PR&970DT系列产品</term>",
        "| Ascend 970PR&970DT系列产品 | √ |",
        "<term>Ascend 970DT系列产品</term>",
        "<term>Ascend 950XT系列产品</term>",
        "<term>Ascend 910PR/Ascend 950DT</term>",
        "<term>Ascend 950PR/Ascend 970DT</term>",
        "<term>Atlas A4系列产品</term>",
        "仅Atlas A4系列产品支持",
        "<term>Atlas 300I推理系列产品</term>",
        "<term>Kirin 9040 处理器系列产品</term>",
        "<term>Ascend910B4</term>",
    ],
)
def test_no_fix_changes_a_number(lint, fixed, text):
    assert [(found.rule, found.fix) for found in lint(text, "product")] == [("product/unknown-name", None)]
    assert fixed(text, "product", "--unsafe-fixes") == text


@pytest.mark.parametrize(
    ("marker", "name"),
    [
        ("960", "Ascend 960PR&960DT系列产品"),
        ("960", "Ascend 960DT系列产品"),
        ("950", "Ascend 950DT系列产品"),
        ("950", "Ascend 950PR系列产品</term>、<term>Ascend 950DT系列产品"),
        ("350", "Ascend 350"),
        ("350", "Atlas 350加速卡"),
    ],
)
def test_later_products_and_parts_are_current(lint, marker, name):
    assert lint(f'<!-- npu="{marker}" id1 -->\n- <term>{name}</term>：支持\n<!-- end id1 -->', "product,marker") == []


def test_a_part_stays_a_part(fixed):
    text = "<term>Ascend 950DT</term>、Ascend950PR 系列产品、Ascend 960PR/Ascend 960DT"
    current = "<term>Ascend 950DT系列产品</term>、Ascend 950PR系列产品、Ascend 960PR&960DT系列产品"
    assert fixed(text, "product") == fixed(text, "product", "--unsafe-fixes") == current


def test_a_heading_that_is_linked_to_keeps_its_anchor(fixed):
    text = "## Atlas 训练系列产品\n"
    assert fixed(text, "product", beside={"index.md": "[a](math/demo/README.md#atlas-训练系列产品)"}) == text


def test_pinned_names_are_the_right_ones(lint):
    pinned = {".opspec.yaml": "product_names: 2026-08"}
    assert lint(f"{OLD}、Atlas 推理系列产品、Ascend 950PR/Ascend 950DT产品", "product", beside=pinned) == []
    assert [found.hint for found in lint(NEW, "product", beside=pinned)] == [f"write `{OLD}`"]


def test_an_added_product_is_known(lint):
    added = {".opspec.yaml": "products: {ascend360: {name: Atlas 360加速卡产品, marker: 360}}"}
    text = '<!-- npu="360" id1 -->\n- <term>Atlas 360加速卡产品</term>：支持\n<!-- end id1 -->'
    assert lint(text, "product,marker", beside=added) == []
    assert {found.rule for found in lint(text, "product,marker")} == {"product/unknown-name", "marker/unknown-product"}


def test_random_lists_of_names_end_up_current_with_all_else_kept(fixed):
    rng = random.Random(11348)
    before, after = "\ufeff", "\ufeff"
    for _ in range(300):
        product = rng.choice([each for each in PRODUCTS if each.formal_names])
        name = rng.choice(product.formal_names).replace(" ", rng.choice([" ", "", "  ", "\u3000"]))
        frame = rng.choice(["{}", "<term>{}</term>", "**{}**", "[{}](#a)"]) + rng.choice(
            ["、", "：x\r\n", " | ", "\r\n\r\n"]
        )
        before += frame.format(name)
        after += frame.format(product.name)
    assert fixed(before, "product") == after

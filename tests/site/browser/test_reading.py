"""A hard page: the product selector, links to its parts, its constraints and its tables."""

import json
import re

from playwright.sync_api import expect

from tests.site.hard_tree import BLEND, LONG_NAME, LONG_QUOTE

PAGE = f"{BLEND}.html"
ENTRIES = ".card .rules li:visible"


def copied(page, control):
    """A test may not read the clipboard in every browser, so it listens to the writing."""
    page.evaluate("() => { navigator.clipboard.writeText = async (text) => { window.copiedText = text; }; }")
    control.click()
    return page.evaluate("window.copiedText")


def box(locator):
    return locator.evaluate("(element) => element.getBoundingClientRect().toJSON()")


def test_counts_quotes_and_popups_follow_the_selector(visit):
    page = visit(f"{PAGE}?tab=constraints")
    count, own = page.locator("[role=tab] .count"), page.locator(ENTRIES, has_text="只有它才懂")
    narrowed = page.locator(ENTRIES, has_text="dtype(x) in {float32, float16}")
    expect(own.locator(".chip")).to_have_text("310P")
    expect(narrowed.locator("q:visible")).to_have_count(2)
    for product, name in (("ascend310p", "Atlas推理系列产品"), ("ascend910_93", "Atlas A3系列产品")):
        page.select_option("[name=product]", product)
        expect(narrowed.locator("q:visible")).to_have_text([re.compile(f"^{name}")])
        expect(own).to_have_count(int(product == "ascend310p"))
        expect(count).to_have_text(f"{page.locator(f'{ENTRIES}.checked').count()}/{page.locator(ENTRIES).count()}")
    page.locator("article td", has_text="BFLOAT16").first.locator(".mark").click()
    expect(page.locator(".popup li code")).to_have_text(["dtype(x) in {float32, float16}"])


def test_tables_and_the_example_follow_the_selector(visit):
    page = visit(f"{PAGE}?product=ascend910_93&tab=example")
    page.click("article summary")
    expect(page.locator("article details :is(li, table):visible")).to_have_count(0)
    table = page.locator("article table", has_text="甲乙两列")
    expect(table.locator("td:visible")).to_have_text(["一", "乙列", "尾一", "二", "甲乙两列", "尾二"])
    assert box(table.get_by_text("尾一"))["x"] == box(table.get_by_text("尾二"))["x"]
    for product in ("ascend910_93", "ascend910b"):
        page.select_option("[name=product]", product)
        [line] = copied(page, page.locator(".example:visible .copy")).splitlines()
        assert (json.loads(line)["soc"], json.loads(line)["args"]["x"]["shape"]) == (product, [4, 6])
    expect(page.locator("article details :is(li, table):visible")).to_have_count(2)
    page.select_option("[name=product]", "ascend310p")  # It has an unread clause of its own.
    expect(page.get_by_text("There is no confirmed call")).to_be_visible()


def test_a_link_shows_its_target_whatever_hides_it(visit):
    page = visit(f"{PAGE}?product=ascend310p")
    page.get_by_role("tab").nth(1).click()
    page.reload()
    entry = page.locator(".card li", has_text="只有它才懂")
    link = copied(page, entry.locator(".link"))
    assert re.fullmatch(rf"{re.escape(page.address + PAGE)}\?product=ascend310p#unread-\w{{6}}", link)
    page.select_option("[name=product]", "ascend950")
    visit("index.html")
    visit(f"{PAGE}#{link.partition('#')[2]}")
    expect(entry).to_be_in_viewport()
    expect(page.get_by_role("alert")).to_contain_text("all products are shown")
    entry.locator("q").click()
    expect(page.locator("article li", has_text="只有它才懂")).to_be_in_viewport()
    page.evaluate("history.back()")
    expect(entry).to_be_in_viewport()
    expect(visit(f"{PAGE}#block").get_by_text("只属于A2的表")).to_be_in_viewport()
    expect(visit(f"{PAGE}#Tiling实现").locator("h2", has_text="Tiling实现")).to_be_in_viewport()
    expect(page.locator("[name=product]")).to_have_value("ascend950")
    expect(visit(f"{PAGE}#shape-out-000000").get_by_role("alert")).to_contain_text("no longer has")


def test_constraints_are_grouped_and_can_be_filtered(visit, compose):
    page = visit(f"{PAGE}?tab=constraints")
    group = page.locator(".group", has=page.locator("summary", has_text=re.compile("^mode")))
    scenario = group.locator("section", has_text="If the dtype of x is float16")
    expect(scenario.locator("li samp")).to_have_text(["161002"])
    page.fill(".rules input", "161001 ＯＴＨＥＲ")
    expect(page.locator(f"{ENTRIES} code")).to_have_text(["present(other)"])
    page.fill(".rules input", "")
    before = page.locator(ENTRIES).count()
    compose(page, "shangyou", "上游", lambda: expect(page.locator(ENTRIES)).to_have_count(before))
    expect(page.locator(f"{ENTRIES} q")).to_have_text([LONG_QUOTE])
    page.fill(".rules input", "")
    page.select_option(".rules select", "refuted")
    expect(page.locator(ENTRIES)).to_contain_text(["mix/blend_norm/tests/case.cpp:7"])
    expect(page.locator("article td", has_text="shape与x一致").locator(".mark.refuted")).to_have_count(1)


def test_nothing_is_lost_past_the_edge_of_the_screen(visit):
    page = visit(PAGE)
    width = page.viewport_size["width"]
    ticks = page.locator(".matrix .yes:visible").evaluate_all(
        "(all) => all.map((td) => td.getBoundingClientRect().right)"
    )
    assert len(ticks) == 10 and max(ticks) <= width
    table = page.locator("article table", has_text="行29")
    table.get_by_text("行20").scroll_into_view_if_needed()
    table.evaluate("(table) => table.parentElement.scrollBy(10000, 0)")
    expect(table.get_by_text("列7")).to_be_in_viewport(ratio=0.5)
    expect(table.get_by_text("行20")).to_be_in_viewport(ratio=0.9)
    assert page.is_phone == table.evaluate("(table) => table.parentElement.scrollLeft > 0")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    if page.is_phone:
        expect(page.locator(".side summary")).to_be_in_viewport()
        page.click(".side summary")
    page.locator(".toc").get_by_text("函数原型").click()
    expect(page.locator("h2", has_text="函数原型")).to_be_in_viewport()
    assert copied(page, page.locator("article .copy").first).startswith("aclnnStatus aclnnBlendNormGetWorkspaceSize(")


def test_health_leads_to_the_lines(visit):
    page = visit("opspec-site/health.html")
    name = page.locator(".chart th", has_text=LONG_NAME).last
    assert name.evaluate("(cell) => cell.scrollWidth <= cell.clientWidth")
    name.locator("a").click()
    finding = page.locator(".findings.target li", has_text="gone.md")
    expect(finding).to_be_in_viewport()
    finding.get_by_text(re.compile("^link/")).click()
    expect(page.locator("article")).to_contain_text("Bad:")
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    page.locator(".findings", has_text=LONG_NAME).locator("li a").click()
    expect(page.locator("h2", has_text="约束说明")).to_be_in_viewport()

"""The site of plain pages, served under a sub-path."""

import pytest
from playwright.sync_api import expect

SCALE = "quant/scale/index.html"
ROWS = "#os-catalogue tbody tr:visible a"


@pytest.fixture
def address(server):
    return f"{server}team/ops/"


@pytest.fixture
def page(open_site, address):
    """Without the security policy, so that the sanitiser alone is tested."""
    return open_site(address, bypass_csp=True)


def test_the_filter_narrows_the_catalogue_and_stays_in_the_address(page, address):
    page.goto("index.html")
    page.fill("[name=name]", "log_softmax")
    expect(page.locator(ROWS)).to_have_text(["LogSoftmaxGrad", "aclnnLogSoftmaxBackward"])
    page.fill("[name=name]", "")
    page.select_option("[name=category]", "quant")
    page.select_option("[name=dtype]", "int8")
    page.select_option("[name=product]", "ascend950")
    expect(page.locator(ROWS)).to_have_text(["Scale"])
    page.select_option("[name=product]", "ascend910b")  # Supported, but without int8.
    expect(page.locator(ROWS)).to_have_count(0)
    assert page.url == f"{address}index.html?category=quant&product=ascend910b&dtype=int8"
    page.get_by_text("Clear filters").click()
    expect(page.locator(ROWS)).to_have_count(6)
    page.goto("index.html?product=ascend950&dtype=int8")
    expect(page.locator(ROWS)).to_have_text(["Scale"])


def test_the_selector_hides_other_products_and_is_remembered(page):
    page.goto(SCALE)
    marked, noted = (page.locator("article li", has_text=text) for text in ("专属于新产品", "不支持INT8"))
    expect(marked).to_be_visible()
    page.select_option("[name=product]", "ascend910b")
    expect(marked).to_be_hidden()
    expect(noted).to_be_visible()
    expect(page.locator(".matrix tbody tr:visible td")).to_have_text(["A2", "✓", ""])
    page.select_option("[name=product]", "ascend310p")
    page.goto("index.html")
    expect(page.locator("[name=product]")).to_have_value("ascend310p")
    page.goto(SCALE)
    expect(noted).to_be_hidden()
    expect(page.get_by_text("Not supported on the selected product")).to_be_visible()


def test_search_finds_chinese_and_names(page):
    page.goto(SCALE)
    titles = page.locator(".hit b")
    for query, first in [
        ("伪量化", "Scale"),
        ("aclnnLogSoftmaxBackward", "aclnnLogSoftmaxBackward"),
        ("ｆｔｒｌ", "ApplyFtrl"),
        ("segment_me", "SparseSegmentMean"),
        ("门", "入门"),
    ]:
        page.fill("#os-query", query)
        expect(titles.first).to_have_text(first)
    page.fill("#os-query", "缩放 ftrl")
    expect(page.locator("#os-results")).to_contain_text("0 pages")


def test_search_loads_only_what_a_query_needs_and_works_by_keyboard(page, address):
    page.goto("index.html")
    page.keyboard.press("/")
    page.evaluate("document.execCommand('insertText', false, '第一步')")  # As one input, in any browser.
    expect(page.locator(".hit mark").first).to_have_text("第一步")
    loaded = [url.rpartition("/")[2][:4] for url in page.requests if "/search/" in url]
    assert loaded == ["name", "term", "term"] + ["page"] * page.locator(".hit").count()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("入门")


def test_a_script_in_a_page_does_not_run(page):
    page.goto(SCALE, wait_until="load")
    page.get_by_text("点我").click()
    assert page.evaluate("window.hijacked") is None
    assert page.locator("main script").count() == 0


def test_constraints_are_marked_in_the_text_and_listed(page):
    page.goto(SCALE)
    page.locator("article td", has_text="shape与x一致").locator(".mark").click()
    page.evaluate("document.dispatchEvent(new Event('scroll'))")
    expect(page.locator(".popup")).to_contain_text("shape(")
    page.keyboard.press("Escape")
    expect(page.locator("article li", has_text="无人能懂").locator(".mark.unchecked")).to_be_visible()
    page.get_by_role("tab").first.press("ArrowRight")
    expect(page.locator(".card .unread", has_text="无人能懂")).to_contain_text("not checked")
    expect(page.locator(".card .checked").first).to_be_visible()


def test_language_and_theme_are_remembered(page):
    page.goto("index.html")
    expect(page.locator("h1")).to_have_text("Operator reference", use_inner_text=True)
    page.click("#os-language")
    page.click("#os-theme")
    page.reload()
    expect(page.locator("h1")).to_have_text("算子参考", use_inner_text=True)
    expect(page.locator("[name=name]")).to_have_attribute("placeholder", "按名称筛选")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_pages_fit_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 740})
    for file in (
        "index.html",
        "opspec-site/health.html",
        "activation/log_softmax_grad/docs/aclnnLogSoftmaxBackward.html",
    ):
        page.goto(file)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, file

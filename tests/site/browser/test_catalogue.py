"""The catalogue and the search box."""

from playwright.sync_api import expect

from tests.site.hard_tree import BLEND

ROWS = "#os-catalogue tbody tr:visible a"


def test_the_dtype_filter_goes_by_the_main_input_and_says_so(visit):
    page = visit("index.html?category=mix&product=ascend310p&dtype=bfloat16&name=blend_norm")
    expect(page.locator(ROWS)).to_have_count(0)  # Only a side input of the API takes it there.
    expect(page.get_by_text("goes by the main input")).to_be_visible()
    page.check("[name=doubted]")
    expect(page.locator(ROWS)).to_have_text(["BlendNorm"])
    page.select_option("[name=product]", "ascend950")
    expect(page.locator(ROWS)).to_have_text(["BlendNorm", "aclnnBlendNorm"])


def test_back_and_forward_undo_and_redo_each_filter(visit, compose):
    page = visit("index.html")
    everything = page.locator(ROWS).count()
    page.select_option("[name=category]", "mix")
    page.locator("[name=name]").press_sequentially("bare")
    expect(page.locator(ROWS)).to_have_text(["BareOp"])
    page.click(ROWS)
    expect(page.locator("h1")).to_have_text("BareOp")
    with page.expect_navigation():  # It leaves the document, which would cut a plain call short.
        page.evaluate("setTimeout(() => history.back(), 50)")
    expect(page.locator(ROWS)).to_have_text(["BareOp"])
    page.evaluate("history.back()")
    expect(page.locator("[name=name]")).to_have_value("")
    expect(page.locator("[name=category]")).to_have_value("mix")
    page.evaluate("history.back()")
    expect(page.locator(ROWS)).to_have_count(everything)
    page.evaluate("history.forward()")
    expect(page.locator("[name=category]")).to_have_value("mix")

    def nothing_happens():
        assert page.evaluate("location.search") == "?category=mix"
        expect(page.locator("#os-none")).to_be_hidden()

    page.focus("[name=name]")
    compose(page, "chanpinbiao", "产品表", nothing_happens)
    expect(page.locator(ROWS)).to_have_text(["BareOp"])


def test_the_address_wins_over_the_remembered_product(visit):
    page = visit("index.html?category=mix")
    shared = page.locator(ROWS).all_text_contents()
    page.select_option("[name=product]", "ascend910")
    expect(page.locator(ROWS)).to_have_count(0)
    expect(visit("index.html?category=mix").locator(ROWS)).to_have_text(shared)
    expect(visit("index.html").locator("[name=product]")).to_have_value("ascend910")
    assert page.evaluate("location.search") == "?product=ascend910"
    expect(visit(f"{BLEND}.html?product=ASCEND950").locator("[name=product]")).to_have_value("ascend950")
    expect(visit(f"{BLEND}.html?product=nova").get_by_role("alert")).to_contain_text('no product "nova"')
    visit("index.html?dtype=<b>&product=nova")
    expect(page.get_by_role("alert")).to_contain_text("product=nova, dtype=<b>")
    expect(page.locator(ROWS)).to_have_count(0)
    assert "nova" in page.evaluate("location.search")


def test_search_puts_released_names_first_and_guesses_at_typos(visit):
    page = visit("index.html")
    first = page.locator(".hit").first
    for query, file in [
        ("aclnnBlendNorm", f"{BLEND}.html"),
        ("blend norm", "mix/blend_norm/index.html"),
        ("aclnnBlendNrom", f"{BLEND}.html"),
        ("161002", "docs/codes.html"),
        ("RuntimeError: call aclnnBlendNorm failed", f"{BLEND}.html"),
        ("torch_npu.npu_blend_norm", "mix/blend_norm/index.html"),
        ("EZ1001: 1 2 3 4 5 6 7 8 调用aclnnBlendNormGetWorkspaceSize失败", f"{BLEND}.html"),
        ("BaerOp", "mix/bare_op/index.html"),
    ]:
        page.fill("#os-query", query)
        expect(first).to_have_attribute("href", file)
    expect(page.locator("#os-results")).to_contain_text("The nearest names")
    page.fill("#os-query", "aclnnBlendNorm")
    expect(first.locator("> span")).to_have_text(["把两个张量混合后归一化。"])
    expect(page.locator(".hit:has(.tag)")).to_have_attribute("href", f"experimental/{BLEND}.html")
    page.press("#os-query", "Enter")
    expect(page).to_have_url(f"{page.address}{BLEND}.html")


def test_search_waits_for_composed_text_and_survives_a_lost_file(visit, compose):
    page = visit("index.html")
    page.focus("#os-query")
    compose(page, "hunhe", "混合", lambda: expect(page.locator("#os-results")).to_be_hidden())
    expect(page.locator("a.hit")).to_have_count(10)
    # The next script that is asked for gets an address that leads nowhere.
    page.evaluate("""() => {
        document.head.append = (script) => {
            delete document.head.append;
            document.head.append(Object.assign(script, {src: `${script.src}.lost`}));
        };
    }""")
    page.click(".more")
    expect(page.locator(".more")).to_contain_text("try again")
    page.click(".more")
    expect(page.locator("a.hit")).to_have_count(13)

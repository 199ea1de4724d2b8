import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from graph_files import ROOT
from qnnspec.matrix.page import last_releases, render_matrix
from qnnspec.release.store import Store

HOSTILE = '</template></script><img src=x onerror="document.title=1"> {{ 7 * 7 }}'


@pytest.fixture(scope="module")
def html(tmp_path_factory):
    old, new = last_releases(Store(ROOT / "generated"), "2.39.0")
    op = new.ops["Tanh"]
    new.ops["Tanh"] = replace(op, rules=(replace(op.rules[-1], says=HOSTILE, origin="correction"),))
    path = tmp_path_factory.mktemp("matrix") / "matrix.html"
    path.write_bytes(render_matrix([old, new], "release 2.39.0").encode())
    return path


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser, html):
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url == html.as_uri() or faults.append(request))
    page.goto(html.as_uri())
    yield page
    page.close()
    assert faults == []


def shown(page):
    return page.locator("#matrix tbody tr:visible").evaluate_all("rs => rs.map(r => r.dataset.op)")


def test_search_finds_an_op_by_a_frameworks_name(page):
    page.get_by_label("Search").fill("Leaky_Relu")
    assert shown(page) == ["Prelu"]
    expect(page.locator("#count")).to_contain_text("1 of")


def test_datatype_filter(page):
    page.locator("#datatype").select_option("INT_32")
    assert "Reshape" in shown(page) and "Softmax" not in shown(page) and "NonZero" in shown(page)
    first = set(shown(page))
    page.locator("#operand").select_option("every")
    assert first < set(shown(page))


def test_changes_are_marked(page):
    page.get_by_label("Changed only").check()
    assert "Stft" in shown(page) and "ArgbToRgb" not in shown(page)
    expect(page.locator('[data-op="Stft"] [data-page="htp"]')).to_have_text("?")


def test_a_click_opens_that_backends_rules(page):
    page.locator('[data-op="Softmax"] [data-page="gpu"]').click()
    expect(page.locator("#sheet section").first).to_contain_text("gpu/Softmax/axis/default")
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_keyboard_alone(page):
    page.keyboard.press("/")
    page.keyboard.type("softmax")
    for key in ["Tab"] * 4 + ["End", "ArrowRight", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#sheet section").first).to_contain_text("gpu/Softmax/axis/default")
    page.keyboard.press("Escape")
    expect(page.locator('[data-op="Softmax"] [data-page="gpu"]')).to_be_focused()


def test_text_stays_text(page):
    page.locator('[data-op="Tanh"] [data-page="master"]').click()
    expect(page.locator("#sheet")).to_contain_text(HOSTILE)
    assert page.locator("img").count() == 0

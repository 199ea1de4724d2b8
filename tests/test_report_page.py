"""The HTML report, in a browser."""

import pytest
from playwright.sync_api import expect, sync_playwright

from graph_files import HOSTILE, ROOT, chain, node, softmax, write
from qnnspec.check import check_graph
from qnnspec.check.as_html import html_page
from qnnspec.inputs.reading import Outcome

DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 640}


@pytest.fixture(scope="module")
def tab(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium")).new_page(offline=True)


@pytest.fixture
def visit(tab, tmp_path):
    path, faults = tmp_path / "report.html", []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda request: request.url == path.as_uri() or faults.append(request),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size(DESKTOP)

    def opened(*reports, faults=()):
        headed = [(report, "release 1.0") for report in reports]
        path.write_bytes(html_page(headed, ROOT / "generated", faults).encode())
        tab.goto(path.as_uri())
        return tab

    yield opened
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


def on_htp(path):
    return check_graph(path, "htp", soc="SM8650", release="2.39")


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    refused = {place: f"bad{place}" for place in range(10, 500, 10)} | {7: HOSTILE}
    return on_htp(chain(tmp_path_factory.mktemp("long"), 500, refused))


def test_the_page_shows_each_node_and_cut(visit, long):
    page = visit(long)
    assert page.locator(".map i").count() == 500
    assert page.locator(".map i.unsupported").count() == 50
    assert page.locator(".cut:not(.head)").count() == 50
    expect(page.locator(".cut").nth(3)).to_contain_text(
        "n19 Softmax bad20 Softmax n21", use_inner_text=True
    )
    colours = "each => each.map(i => getComputedStyle(i).backgroundColor)"
    shown, legend = (page.locator(f".{at} i").evaluate_all(colours) for at in ("map", "legend"))
    assert set(shown) <= set(legend)


def test_a_node_says_why_and_its_name_stays_text(visit, long):
    page = visit(long)
    page.locator(".map i").nth(7).click()
    expect(page.locator("aside h3")).to_have_text(HOSTILE)
    expect(page.locator("aside .node")).to_contain_text("axis")
    assert page.locator("aside .node li").all_inner_texts() == (
        page.locator(".cause li").all_inner_texts()
    )
    assert page.locator("img").count() == 0
    page.keyboard.press("ArrowDown")
    expect(page.locator("aside h3")).to_have_text("bad10")
    page.locator("aside .chip").last.click()
    expect(page.locator("aside h3")).to_have_text("n11")
    page.reload()
    expect(page.locator("aside h3")).to_have_text("n11")


def test_a_cut_shows_its_own_nodes_value(visit, tmp_path):
    nodes = {f"n{at}": softmax(axis) for at, axis in enumerate((1, 1, 0))}
    path = write(tmp_path, nodes)
    report = on_htp(path)
    apart = [each._replace(entry=each.entry._replace(inputs=())) for each in report.nodes]
    shown = visit(report._replace(nodes=tuple(apart))).locator(".cut .why").all_inner_texts()
    assert [text.partition(",")[0] for text in shown] == ["axis: is 1", "axis: is 1", "axis: is 0"]


def test_a_long_cut_shows_each_cause_and_lists_its_nodes(visit, tmp_path):
    nodes = {f"n{at}": softmax(0) for at in range(8)} | {"last": node("NonZero")}
    page = visit(on_htp(write(tmp_path, nodes)))
    expect(page.locator(".cut .why small")).to_have_text(["Softmax:", "NonZero:"])
    page.get_by_role("button", name="List all 9").click()
    expect(page.locator(".steps span")).to_have_text("1 of 9")


def test_a_node_gets_its_own_way_out_and_not_its_causes(visit, tmp_path):
    nodes = {"one": node("Relu"), "two": node("ElementWiseAdd", inputs=("x", "x"))}
    page = visit(check_graph(write(tmp_path, nodes), "htp", soc="QCS6490"))
    expect(page.locator(".cause")).to_contain_text(["in[1]"])
    page.locator(".map i").first.click()
    expect(page.locator("aside .node li").first).to_contain_text("works with: in[0], out[0]")
    expect(page.locator("aside .node")).not_to_contain_text("in[1]")
    page.goto(f"{page.url}00001234")
    expect(page.locator("output")).to_contain_text("not in this report")


def test_search_lists_its_hits_and_leaves_nothing_stale(visit, long):
    page = visit(long)
    page.get_by_label("Search").fill("BAD49")
    expect(page.locator("output")).to_have_text("1 node")
    page.get_by_label("Search").fill("bad2")
    assert page.locator(".steps li").count() == 11
    page.get_by_label("Search").fill("0 soft")
    expect(page.locator("output")).to_have_text("No nodes")
    assert page.locator("aside h3").count() == 0


def test_the_keyboard_reaches_a_cause_soon_and_steps_through_its_nodes(visit, long):
    page = visit(long)
    for key in ("Tab", "Tab", "Tab", "Enter", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".steps span")).to_have_text("3 of 50")
    expect(page.locator("aside h3")).to_have_text("bad20")
    assert page.locator(".map i.hit").count() == 50


def test_several_reports_open_with_one_table_worst_first(visit, long, tmp_path):
    page = visit(on_htp(write(tmp_path, {"n": node("Relu")})), long)
    assert page.locator("nav td:nth-child(3)").all_inner_texts() == [" fails", " passes"]
    expect(page.locator("h1:visible")).to_contain_text("500 nodes")
    expect(page.locator("#overview")).to_have_text("2 checks, the worst first: 1 fails, 1 passes")
    page.set_viewport_size(PHONE)
    expect(page.locator("nav td:nth-child(3)").last).to_be_in_viewport(ratio=1)
    page.locator("nav a").last.click()
    expect(page.locator("h1:visible")).to_contain_text("1 node")


def test_the_table_calls_no_pass_what_was_not_all_tried(visit, tmp_path):
    passing = on_htp(write(tmp_path, {"n": node("Relu")}))
    uncompiled, partly = passing._replace(model=Outcome(1, None)), passing._replace(
        unchecked=("x",)
    )
    page = visit(passing, uncompiled, partly, faults=["a.onnx: it is empty"])
    expect(page.locator("#overview")).to_have_text(
        "4 checks, the worst first: 1 not checked, 1 partly checked, 1 not compiled, 1 passes"
    )
    assert page.locator("nav tr.supported").count() == 1


def test_enter_on_the_map_goes_to_the_nodes_verdict(visit, long):
    page = visit(long)
    for key in ("Tab", "Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("aside .node")).to_be_focused()


def test_the_panel_does_not_cover_what_is_typed_on_a_phone(visit, long):
    page = visit(long._replace(notices=("Many words. " * 30,)))
    page.set_viewport_size(PHONE)
    page.get_by_label("Search").fill("Softmax")
    box, panel = page.get_by_label("Search").bounding_box(), page.locator("aside").bounding_box()
    assert 0 <= round(box["y"]) < box["y"] + box["height"] <= panel["y"]


def test_on_a_phone(visit, long):
    page = visit(long)
    page.set_viewport_size(PHONE)
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.locator(".cut .why").first.bounding_box()["width"] > PHONE["width"] * 0.8
    assert page.locator(".map").bounding_box()["height"] < PHONE["height"] / 3
    expect(page.locator("aside")).to_be_hidden()
    page.locator(".cut .chip.unsupported").nth(1).click()
    expect(page.locator("aside")).to_be_in_viewport()
    assert page.locator("aside").bounding_box()["height"] < PHONE["height"] * 0.55
    page.get_by_label("Close").click()
    expect(page.locator("aside")).to_be_hidden()

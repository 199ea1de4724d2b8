"""The matrix page, in a real browser."""

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from conftest import ROOT
from qnnspec.matrix.page import render_matrix
from qnnspec.model.spec import Rule
from qnnspec.release.load import load_spec
from qnnspec.release.store import Store
from qnnspec.rules.notation import parse

HOSTILE = '</template></script><img src=x onerror="document.title=1"> {{ 7 * 7 }}'
DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 800}


@pytest.fixture(scope="module")
def html(tmp_path_factory, spec):
    tanh, relu = spec.ops["Tanh"], spec.ops["Relu"]
    htp = relu.backends["htp"]
    halves = Rule("htp", "Relu", "", "chip", parse("dtype(in[0]) == FLOAT_16 -> soc not in {35}"))
    rows = tuple(replace(row, evidence="measured") for row in htp.rows)
    doubt = Rule("htp", "Relu", "in[0]", "rank", parse("rank(in[0]) != 3 or unseen"))
    doubt = replace(doubt, origin="measurement", evidence="measured", says="is like others")
    only_halves = Rule("htp", "Relu", "in[0]", "shape", parse("shape(in[0])[0] == 1"), "FP16")
    no_float = Rule("htp", "Relu", "", "chip", parse("has_float"), "FP16")
    rules = (halves, doubt, only_halves, no_float)
    edited = {
        "Tanh": replace(tanh, rules=(replace(tanh.rules[-1], says=HOSTILE, origin="correction"),)),
        "Relu": replace(
            relu, backends=relu.backends | {"htp": replace(htp, rows=rows, rules=rules)}
        ),
    }
    old = load_spec(Store(ROOT / "generated"), "2.35.0")
    on_dsp = [op for op in spec.ops.values() if op.backends["dsp"].listed and op.name not in edited]
    for op in on_dsp[-13:]:
        dsp = op.backends["dsp"]
        rule = Rule("dsp", op.name, "in[0]", "format", parse("not sparse(in[0])"))
        backends = op.backends | {"dsp": replace(dsp, rules=(*dsp.rules, rule))}
        edited[op.name] = replace(op, backends=backends)
    specs = [old, replace(spec, ops=spec.ops | edited)]
    path = tmp_path_factory.mktemp("matrix") / "matrix.html"
    path.write_bytes(render_matrix(specs, "release 2.39.0").encode())
    return path


@pytest.fixture(scope="module")
def tab(program, html):
    faults = []
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=program("chromium")).new_page(offline=True)
        tab.set_default_timeout(20_000)
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("request", lambda each: each.url.startswith(html.as_uri()) or faults.append(each))
        yield tab
    assert faults == []


@pytest.fixture
def page(tab, html):
    tab.set_viewport_size(DESKTOP)
    tab.goto(html.as_uri())
    return tab


def groups(page):
    """The ops shown, for each group of rows."""
    script = (
        "all => all.map(body => [...body.querySelectorAll('[data-op]')].map(row => row.dataset.op))"
    )
    return page.locator("#matrix tbody").evaluate_all(script)


def shown(page):
    return [op for group in groups(page) for op in group]


def cell(page, op, backend):
    return page.locator(f'[data-op="{op}"] [data-page="{backend}"]')


def choose(page, **values):
    for name, value in values.items():
        page.locator(f"#{name}").select_option(value)


def test_search_puts_exact_matches_first_and_says_why(page):
    firsts = {
        "Softmax": "Softmax",
        "aten::softmax": "Softmax",
        "torch.ops.aten._softmax.default": "Softmax",
        "nn.Conv2d": "Conv2d",
        "torch.nn.Conv2d(3, 16, kernel_size=3, bias=0.5)": "Conv2d",
        "QNN_OP_CONV_2D": "Conv2d",
        "aten::gather": "GatherElements",
        "aten.select_copy.int": "StridedSlice",
        "nn.Embedding": "Gather",
        "Leaky_Relu": "Prelu",
    }
    for text, op in firsts.items():
        page.get_by_label("Search").fill(text)
        assert shown(page)[0] == op, text
    expect(page.locator('[data-op="Prelu"] .why')).to_contain_text("ONNX leakyrelu")
    expect(page.locator("#count")).to_contain_text("1 of")


def test_search_explains_an_empty_answer(page):
    for text, words in {
        "nn.Dropout": "leaves it out",
        "Range": "folds it into a constant",
        "zzz": "No QNN op",
    }.items():
        page.get_by_label("Search").fill(text)
        expect(page.locator("#message")).to_contain_text(words)
    page.get_by_label("Search").fill("Constant")
    assert "Pad" not in shown(page)


def test_the_datatype_filter_keeps_what_is_not_known_apart(page):
    choose(page, datatype="INT_32")
    known, unknown = groups(page)
    assert {"Reshape", "NonZero"} <= set(known) and "Softmax" not in known + unknown
    assert "Stft" in unknown
    choose(page, operand="every")
    assert set(known) < set(groups(page)[0])
    choose(page, datatype="FLOAT_32", operand="first")
    expect(cell(page, "ElementWiseBinary", "cpu").locator("..")).not_to_have_class("absent")


def test_backends_are_compared(page):
    choose(page, has="cpu", lacks="gpu")
    lacking, fewer, unknown = groups(page)
    assert "Conv3d" in lacking and "Softmax" in fewer and "Stft" not in lacking + fewer
    assert "Stft" in unknown
    choose(page, has="gpu", lacks="cpu", datatype="FLOAT_16")
    assert "Softmax" in groups(page)[0] and "ElementWiseBinary" in groups(page)[-1]


def test_releases_are_compared(page):
    choose(page, has="gpu", lacks_in="2.35.0")
    assert groups(page)[0] == ["CumulativeSum", "GatherNd"]
    expect(page.locator('[data-op="Argmax"] .why')).to_contain_text("GPU 2.39.0 also takes")


def test_compared_releases_show_their_own_cells(page):
    choose(page, has="gpu")
    assert "Conv3d" in shown(page)  # which GPU lacks: nothing is compared yet
    choose(page, lacks_in="2.35.0")
    lines = cell(page, "GatherNd", "gpu").locator(".dated")
    expect(lines.first).to_contain_text("2.39.0: ")
    expect(lines.first).to_contain_text("f16")
    expect(lines.last).to_have_text("2.35.0: \N{EN DASH}")


def test_a_changed_rule_stands_under_its_headline(page, html):
    page.goto(html.as_uri() + "#op=relu&page=HTP")
    change = page.locator("#sheet .change", has_text="chip rule")
    expect(change).to_be_in_viewport()
    expect(change.locator("summary")).to_contain_text("other than")
    expect(change.locator("dt")).to_have_text(["was", "now", "now"])
    expect(change.locator("dd")).to_contain_text(["FLOAT_16"])


def test_a_rule_that_is_too_long_for_words_can_be_read_whole(page):
    cell(page, "GridSample", "master").click()
    rule = page.locator("#sheet li", has_text="has a rule on out[0]").first
    rule.get_by_text("The whole rule").click()
    expect(rule.get_by_text("rank(out[0]) == 5")).to_be_visible()


def test_a_parameter_that_must_keep_its_default_is_not_in_doubt_too(page):
    cell(page, "Conv2d", "gpu").click()
    gpu, lpai = (page.locator(f'#sheet [data-page="{name}"]') for name in ("gpu", "lpai"))
    expect(gpu).to_contain_text("reuse_sparse_indices to be 0")
    expect(gpu).not_to_contain_text("newer than")
    expect(lpai).to_contain_text("newer than")


def test_a_search_that_the_filters_empty_names_its_match(page):
    page.get_by_label("Search").fill("LogSoftmax")
    choose(page, datatype="INT_64")
    expect(page.locator("#message")).to_contain_text("LogSoftmax matches the search")


def test_a_comparison_fits_a_phone_and_says_how_old_a_lack_is(page):
    page.set_viewport_size(PHONE)
    choose(page, has="gpu", lacks="lpai")
    for name in ("GPU", "LPAI"):
        expect(page.get_by_role("columnheader", name=name)).to_be_in_viewport(ratio=0.9)
        assert page.get_by_role("columnheader", name=name).bounding_box()["width"] > 70
    expect(page.locator("#message")).to_contain_text("LPAI is as of 2.35.0; support may have come")


def test_a_chip_narrows_htp(page):
    choose(page, chip="QCS6490", datatype="FLOAT_16", has="gpu", lacks="htp")
    assert "Relu" in groups(page)[0]
    expect(cell(page, "Relu", "htp")).not_to_contain_text("f16")
    choose(page, chip="SM8650")
    assert "Relu" not in shown(page)


def test_a_cell_shows_its_evidence_and_its_change(page):
    expect(cell(page, "Relu", "htp").locator("sup")).to_have_text("M")
    page.get_by_label("Changed only").check()
    assert "Stft" in shown(page) and "ArgbToRgb" not in shown(page)
    expect(cell(page, "Stft", "htp")).to_have_text("?")
    cell(page, "Argmax", "gpu").click()
    expect(page.locator("#sheet .change").first).to_contain_text("(was FLOAT_16, FLOAT_32)")
    page.keyboard.press("Escape")
    cell(page, "Conv2d", "master").click()
    expect(page.locator('#sheet .change[data-of="master"]')).to_have_count(1)


def test_the_address_keeps_everything(page):
    page.get_by_label("Search").press_sequentially("conv")
    choose(page, datatype="UFIXED_POINT_16")
    cell(page, "Conv2d", "htp").click()
    page.reload()
    expect(page.locator("#sheet section").first).to_contain_text("htp/Conv2d/")
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    narrow = shown(page)
    page.go_back()
    expect(page.locator("#datatype")).to_have_value("")
    expect(page.get_by_label("Search")).to_have_value("conv")
    assert set(narrow) < set(shown(page))
    page.goto("about:blank")
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("conv")
    assert "Softmax" not in shown(page)
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("")


def test_a_link_with_values_that_this_page_lacks(page, html):
    page.goto(html.as_uri() + '#op=Nothing"]&datatype=HUGE&has=npu&page=tpu&search=relu')
    expect(page.get_by_label("Search")).to_have_value("relu")
    assert shown(page)[0] == "Relu" and page.get_by_role("dialog").is_hidden()
    for words in ("op, “Nothing", "datatype, “HUGE”", "backend, “npu”", "“tpu”"):
        expect(page.locator("#message")).to_contain_text(words)


def test_back_from_a_link_that_was_sent_leads_to_the_table(page, html):
    page.goto("about:blank")
    page.goto(html.as_uri() + "#op=Relu&page=htp&chip=8+gen+3")
    expect(page.locator("#title")).to_have_text("Relu, on SM8650")
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.locator("#chip")).to_have_value("SM8650")


def test_a_part_of_a_name_is_no_answer(page):
    page.get_by_label("Search").fill("Soft")
    expect(page.locator("#message")).to_contain_text("is named “Soft”")
    expect(page.locator(".group")).to_contain_text("Not “Soft”")
    assert "Softmax" in shown(page)


def test_a_chip_in_the_search_is_chosen_and_its_sheet_follows(page):
    page.get_by_label("Search").fill("qcs6490")
    expect(page.locator("#chip")).to_have_value("QCS6490")
    cell(page, "Relu", "htp").click()
    table = page.locator('#sheet [data-page="htp"] table')
    expect(table).to_contain_text("Datatypes on QCS6490")
    expect(table).not_to_contain_text("FLOAT_16")
    expect(page.locator('#sheet [data-page="htp"]')).not_to_contain_text("FLOAT_16")
    page.keyboard.press("Escape")
    choose(page, chip="SM8650")
    cell(page, "Relu", "htp").click()
    expect(table).to_contain_text("FLOAT_16")
    expect(page.locator('#sheet [data-page="htp"]')).not_to_contain_text("htp/Relu/chip")


def test_a_chips_sheet_has_no_rule_for_rows_that_the_chip_lacks(page, html):
    for chip, count in (("SM8650", 1), ("QCS6490", 0)):
        page.goto(f"{html.as_uri()}#op=Relu&page=htp&chip={chip}")
        rules = page.locator('#sheet [data-page="htp"] li')
        expect(rules.filter(has_text="htp/Relu/in0/shape")).to_have_count(count)
    expect(rules.filter(has_text="may need the rank of in[0] to be other than 3")).to_have_count(1)


def test_the_search_takes_a_chip_with_an_op_or_a_part_of_a_chip(page):
    search = page.get_by_label("Search")
    for text, chip in {"Relu on 8 Gen 3": "SM8650", "qcs6490 relu": "QCS6490"}.items():
        search.fill(text)
        assert (shown(page)[0], page.locator("#chip").input_value()) == ("Relu", chip)
    search.fill("Tanh")
    expect(page.locator("#chip")).to_have_value("QCS6490")
    for text in ("6490", "v68"):
        search.fill(text)
        expect(page.locator("#message")).to_contain_text("QCS6490")


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("Snapdragon 865", "SM8250 is a chip with Hexagon v66, which has no HTP"),
        ("57", "chips: SM8650"),
        ("Conv2d v68", "QCS6490"),
        ("fp16", "FLOAT_16 is a datatype"),
        ("QNN_DATATYPE_UFIXED_POINT_8", "UFIXED_POINT_8 is a datatype"),
    ],
)
def test_a_search_for_what_is_no_op_says_what_it_is(page, text, answer):
    page.get_by_label("Search").fill(text)
    expect(page.locator("#message")).to_contain_text(answer)


def test_columns_that_are_not_compared_keep_their_release(page):
    choose(page, has="gpu", lacks_in="2.35.0")
    heads = page.locator("#matrix thead small")
    assert [heads.nth(place).is_visible() for place in range(3)] == [True, False, True]


def test_a_rule_that_many_ops_gain_does_not_bury_an_ops_own_change(page):
    page.get_by_label("Changed only").check()
    own, common = groups(page)
    assert "Relu" in own and "Relu" not in common
    expect(cell(page, common[-1], "dsp").get_by_label("changed like many ops")).to_be_visible()
    cell(page, common[-1], "dsp").click()
    expect(page.locator("#sheet .change")).to_contain_text(["alike in 13 ops"])


def test_a_comparison_of_releases_says_what_it_cannot_show(page):
    choose(page, has="gpu", lacks_in="2.35.0")
    expect(page.locator("#message")).to_contain_text("“qnnspec diff 2.35.0 2.39.0” compares rules")
    choose(page, has="lpai")
    expect(page.locator("#message")).to_contain_text("LPAI is as of 2.35.0 in both")


def test_a_cell_of_an_older_release_opens_that_release(page):
    choose(page, has="gpu", has_in="2.35.0", lacks="lpai", lacks_in="2.35.0")
    cell(page, "Argmax", "gpu").click()
    expect(page.locator("#sheet h3:visible")).to_have_text(["GPU in 2.35.0"])
    expect(page.locator("#sheet table:visible td:nth-child(2)")).to_have_text(
        ["FLOAT_16, FLOAT_32"]
    )


def test_arrows_pass_over_hidden_columns(page):
    page.set_viewport_size(PHONE)
    choose(page, has="gpu", lacks="lpai")
    op = shown(page)[0]
    cell(page, op, "master").focus()
    for backend in ("gpu", "lpai"):
        page.keyboard.press("ArrowRight")
        expect(cell(page, op, backend)).to_be_focused()


def test_a_phone_shows_rows_on_its_side_and_whole_datatypes_upright(page):
    page.set_viewport_size({"width": 740, "height": 280})
    expect(cell(page, shown(page)[2], "master")).to_be_in_viewport(ratio=1)
    expect(page.locator("#has")).to_be_in_viewport(ratio=1)
    page.set_viewport_size(PHONE)
    expect(page.get_by_role("columnheader", name="HTP")).to_be_in_viewport(ratio=0.9)
    choose(page, datatype="SFIXED_POINT_16")
    width = page.locator("#datatype").bounding_box()["width"]
    page.locator("#datatype").evaluate("select => select.style.maxWidth = 'none'")
    assert page.locator("#datatype").bounding_box()["width"] == width
    cell(page, "MatMul", "htp").click()
    assert page.locator("#sheet .wide").first.evaluate("e => e.scrollWidth <= e.clientWidth")


def test_keyboard_alone(page):
    page.keyboard.press("/")
    page.keyboard.type("softmax")
    for key in ["Enter", "ArrowRight", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#sheet section").first).to_contain_text("gpu/Softmax/axis/default")
    page.keyboard.press("Escape")
    expect(cell(page, "Softmax", "gpu")).to_be_focused()


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_the_sheet_and_the_headings_stay_in_view(page, size):
    page.set_viewport_size(size)
    cell(page, "Tile", "lpai").scroll_into_view_if_needed()
    expect(cell(page, "Tile", "master")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("columnheader", name="LPAI")).to_be_in_viewport(ratio=0.9)
    cell(page, "Tile", "lpai").dblclick()
    dialog, table = page.get_by_role("dialog"), page.locator("main")
    expect(dialog).to_be_in_viewport(ratio=1)
    place = table.evaluate("main => main.scrollTop")
    page.mouse.move(size["width"] / 2, 300)
    page.mouse.down()
    page.mouse.move(2, 2)
    page.mouse.up()
    page.mouse.wheel(0, -2000)
    expect(dialog).to_be_visible()
    page.mouse.click(2, 2)
    expect(dialog).to_be_hidden()
    assert table.evaluate("main => main.scrollTop") == place > 0


def test_text_stays_text(page):
    page.get_by_label("Search").fill(HOSTILE)
    page.get_by_label("Search").fill("")
    cell(page, "Tanh", "master").click()
    expect(page.locator("#sheet")).to_contain_text(HOSTILE)
    assert page.locator("img").count() == 0


def test_links_use_the_pages_own_anchors(page):
    cell(page, "Elu", "master").click()
    link = page.locator("#sheet a").first.get_attribute("href")
    assert "MasterOpDef.html#" in link and not link.endswith("#elu")

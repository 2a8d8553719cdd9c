"""Checks of the pages of folders, runs and sources, and of what they say of damage."""

from pathlib import Path

import numpy as np
from browser_chain import FETCHED
from browser_data import LONG_TEXT, MANY_RUNS, MARKUP
from browser_plots import expect_image
from browsers import HEIGHT, WIDTH, Browser
from serving import expect


def damage(browser: Browser, _: Path) -> None:
    browser.open("")
    expect(browser.texts("#runs td.state") == ["not yet checked"] * 5, "the table of runs says what is not yet checked")
    browser.click("#check")
    browser.wait(lambda: "not yet checked" not in browser.texts("#runs td.state"), "the runs are checked")
    is_marked = [not state.startswith("indexes sound") for state in browser.texts("#runs td.state")]
    expect(is_marked == [True, False, True, False, False], "and then marks broken indexes", browser.text("#runs"))
    browser.keep("runs")
    browser.open("r0001")
    expect("train 10001" in browser.text("#health .problem"), "a run's page marks a broken index")
    browser.keep("broken-run")
    browser.open("r0003")
    expect("not yet checked" in browser.text("#health"), "or says that a large run is not yet checked")
    browser.click("#check")
    browser.sees(lambda: "CAM7:out" in browser.text("#health .problem"), "and checks it when asked")
    browser.open("r0002")
    expect("Values are not yet checked" in browser.text("#health"), "it does not vouch for chunks")

    key = "sources/CAM:out/data.frame"
    browser.open(f"r0002/{key}", "show=sum")
    expect("10004 to 10005" in browser.text("#bad-trains"), "a bad chunk names its trains", browser.text("figure"))
    browser.keep("bad-chunk")
    browser.click("#without")
    browser.arrives(f"r0002/{key}/@without=10004:10006,10010:10012", "and offers a view without them")
    sound = np.delete(np.arange(12 * 64).reshape(12, 8, 8), [4, 5, 10, 11], axis=0)
    expect_image(browser, sound.sum(axis=0), "which has the others")
    browser.open(f"r0001/{key}")
    expect("Train 10003" in browser.text("#bad-trains"), "so does a broken index", browser.text("figure"))
    browser.click("#partial")
    browser.arrives(f"r0001/{key}/@partial", "which @partial accepts")
    expect("data is missing" in browser.text("#notices") and browser.read(0.5, 0.5), "with a notice over its picture")


def search(browser: Browser, _: Path) -> None:
    browser.open("r0042")
    browser.keep("run")
    flux = "sources/SA1_XTD2_XGM/DOOCS/MAIN/pulseEnergy.photonFlux"
    for query, want in {
        "xgm FLUX": f"{flux}.value",
        "DOOCS/MAIN/pulseEnergy": f"{flux}.value",
        "/CONTROL/SA1_XTD2_XGM/DOOCS/MAIN/pulseEnergy/photonFlux/timestamp": f"{flux}.timestamp",
        "pulse-energy": "aliases/pulse-energy",
        "MID_DET_AGIPD1M-1-corr": "detectors/MID_DET_AGIPD1M-1-corr",
        "aliases/frames/@index=3": "aliases/frames/@index=3",
    }.items():
        browser.type("#filter", query)
        browser.sees(lambda: browser.texts("#found td.name")[:1] == [want], f"{query} is found")  # noqa: B023
    browser.open("plain.h5", "q=spectrum/counts_err")
    expect(browser.texts("#found td.name") == ["spectrum/counts_errors"], "so is a dataset of a plain file")
    browser.open("r0042")
    browser.click_text("images")
    browser.sees(lambda: "@assembled" in browser.path and browser.is_idle(), "a detector leads to its assembled images")
    browser.click("#add-masked")
    browser.wait(lambda: "@masked" in browser.path and browser.is_idle(), "@masked is offered")
    for name in "train", "frame":
        browser.click(f"#next-{name}")
    browser.sees(lambda: browser.path.endswith("/@masked/@id=10001/@entries=1") and browser.is_idle(), "which step")
    browser.read(0.62, 0.37)
    browser.keep("detector")
    browser.open("r0042/sources/SA1_XTD2_XGM/DOOCS/MAIN:output")
    row = ["data.intensityTD", "float32", "96 × 1000", "μJ", ""]
    browser.sees(
        lambda: browser.texts("#entries tbody tr:first-child td") == row, "a source has types, shapes and units"
    )
    browser.keep("source")


def many_runs(browser: Browser, _: Path) -> None:
    def read() -> int:
        return sum(bool(trains) for trains in browser.texts("#runs td.number"))

    browser.open("many", wait=False)
    browser.sees(lambda: read() and "Reading" in browser.text("#runs-status"), "runs appear as they are read")
    browser.wait(browser.is_idle, "all are read")
    expect(f"{MANY_RUNS:,} runs" in browser.text("#runs-status"), "to the last", browser.text("#runs-status"))
    browser.click("#sort-trains")
    browser.click("#sort-trains")
    browser.type("#filter", "r11 sample 2")
    browser.wait(lambda: "q=r11+sample+2" in browser.driver.current_url, "the filter is in the URL")
    browser.keep("many")
    browser.load(browser.driver.current_url)
    names, trains = browser.texts("#runs td.name"), [int(text) for text in browser.texts("#runs td.number")]
    is_right = trains == [int(name[1:]) % 12 + 1 for name in names] and trains == sorted(trains, reverse=True)
    expect(is_right and names and all(name.startswith("r11") for name in names), "they sort and filter", names)
    again = [name for name, _ in browser.run(FETCHED) if name.endswith("run.csv")]
    expect(len(again) == 1, "and are kept, but for the last, which may still grow", again)


def markup(browser: Browser, _: Path) -> None:
    browser.open("plain.h5")
    browser.keep("file")
    browser.driver.find_element("link text", MARKUP).click()
    browser.arrives(f"plain.h5/{MARKUP}", "a name full of HTML is a link that works")
    shown = [browser.text("h1"), *browser.texts("#attributes dt"), *browser.texts("#attributes dd")]
    expect(shown == [MARKUP, MARKUP, "long", MARKUP, LONG_TEXT], "names and attributes show as text, in full", shown)
    pages = [browser.driver.page_source]
    for absent in "absent", "absent/":
        browser.load(browser.url(f"plain.h5/{MARKUP}") + absent)
        expect(MARKUP in browser.text("header") and "absent" in browser.text(".problem"), "and so in an error")
        pages.append(browser.driver.page_source)
    expect(not any("<b id=" in page for page in pages), "none of it becomes an element")


def phone(browser: Browser, _: Path) -> None:
    browser.resize(360, 740)
    for name, (path, query) in {
        "runs": ("", ""),
        "search": ("r0042", "q=image"),
        "source": ("r0042/sources/SA1_XTD2_XGM/DOOCS/MAIN", ""),
        "image": ("r0042/aliases/frames/@id=10003/@roi=8:56,8:56", ""),
    }.items():
        browser.open(path, query)
        widths = browser.run(
            "return [...document.querySelectorAll('html, .table')].map((e) => e.scrollWidth - e.clientWidth)"
        )
        expect(max(widths) <= 0, f"the page of {name} fits a phone", widths)
        browser.keep(f"phone-{name}")
    browser.resize(WIDTH, HEIGHT)


CHECKS = [damage, search, many_runs, markup, phone]

"""Checks of images, curves, maps and single values. What the page shows is compared with h5py."""

import urllib.parse
from pathlib import Path

import h5py
import numpy as np
from browser_data import MARKUP
from browsers import Browser
from check_serving import FRAMES, TRAINS
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from serving import expect

TRACE = "r0004/sources/LAB/ADC:output/data.trace"
BY_X = "@by=LAB+STAGE+x,0.1"


def expect_image(browser: Browser, want: np.ndarray, claim: str) -> None:
    """Points at the middle of three pixels, in an image with row 0 on top."""
    rows, columns = want.shape
    for row, column in (0, 0), (rows // 3, columns - 1), (rows - 1, columns // 2):
        got = browser.read((column + 0.5) / columns, (row + 0.5) / rows)
        if got[:2] != [str(row), str(column)] or want.dtype.type(got[2]) != want[row, column]:
            expect(False, claim, f"the page has {got}, and h5py {want[row, column]} at {row}, {column}")
    expect(True, claim)


def images(browser: Browser, _: Path) -> None:
    frame = FRAMES[TRAINS == 10051][3]
    view = "r0042/aliases/frames/@id=10051/@entries=3"
    browser.open(view)
    expect_image(browser, frame, "the value and the place under the pointer are h5py's")
    browser.keep("image")
    ActionChains(browser.driver, 0).scroll_from_origin(ScrollOrigin(browser.find("#area"), 0, 0), 0, -600).perform()
    browser.wait(lambda: "zoom=" in browser.driver.current_url, "the wheel zooms")
    before = browser.read(0.1, 0.1)
    browser.drag((0.7, 0.7), (0.3, 0.5))
    row, column, value = after = browser.read(0.1, 0.1)
    is_moved = 0 < int(before[0]) < int(row) and 0 < int(before[1]) < int(column)
    expect(is_moved and int(value) == frame[int(row), int(column)], "a drag pans the zoomed image", (before, after))
    browser.click("#set-scale")
    browser.type("#set-max", "40\n")
    browser.wait(lambda: "max=40" in browser.driver.current_url, "the range is in the URL")
    browser.wait(browser.is_idle, "and is shown")
    after, colour, url = browser.read(0.1, 0.1), browser.colour(0.5, 0.5), browser.driver.current_url
    browser.load(url)
    is_same = browser.read(0.1, 0.1) == after and browser.colour(0.5, 0.5) == colour
    expect(is_same and browser.value("#set-max") == "40", "a pasted link has the same zoom, scale and range", url)
    browser.click("#fit")
    browser.click("#crop")
    browser.drag((8.5 / 64, 16.5 / 64), (55.5 / 64, 47.5 / 64))
    browser.arrives(f"{view}/@roi=16:48,8:56", "a dragged box becomes @roi")
    expect_image(browser, frame[16:48, 8:56], "which is then shown")
    browser.driver.back()
    browser.arrives(view, "Back undoes it")
    browser.open("r0042/aliases/frames", "show=max")
    expect_image(browser, FRAMES.max(axis=0), "a statistic over all frames is h5py's")


def colours(browser: Browser, site: Path) -> None:
    browser.open("plain.h5/decades", "colours=grey")
    linear = browser.colour(0.6, 0.1)
    browser.click("#set-scale")
    browser.wait(browser.is_idle, "the log scale is shown")
    log, ends = browser.colour(0.6, 0.1), [browser.colour(0.1, y) for y in (0.1, 0.9)]
    expect(
        linear[0] == 256 * 9 // 99 and log[0] in (127, 128), "10 is halfway from 1 to 100 on a log scale", (linear, log)
    )
    expect(ends == [[0, 0, 0, 255], [255] * 4] and len(set(browser.colour(0.9, 0.9))) == 4, "and NaN is no grey", ends)
    photo = h5py.File(site / "plain.h5")["photo"][()]
    browser.open("plain.h5/photo")
    browser.click("#add-rgb")
    browser.arrives("plain.h5/photo/@rgb", "a last axis of 3 offers @rgb")
    want, place = photo[4, 2].tolist(), (2.5 / 8, 4.5 / 6)
    is_read = browser.read(*place)[2] == ", ".join(map(str, want))
    expect(is_read and browser.colour(*place) == [*want, 255], "which shows the file's colours", browser.colour(*place))


def curves(browser: Browser, site: Path) -> None:
    run = h5py.File(next((site / "r0004").glob("*.h5")))
    traces = run["INSTRUMENT/LAB/ADC:output/data/trace"][()]
    browser.open(f"{TRACE}/@id=10007")
    sample, value = browser.read(0.4, 0.5)
    expect(abs(int(sample) - 200) < 3 and np.float32(value) == traces[7, int(sample)], "a trace has h5py's values")
    browser.keep("trace")
    browser.open(f"{TRACE}/@roi=9")
    train, value = browser.read(0.25, 0.5)
    expect(abs(int(train) - 10060) < 2 and np.float32(value) == traces[int(train) - 10000, 9], "scalars go by train")
    browser.click("#crop")
    browser.drag((10.5 / 240, 0.2), (99.5 / 240, 0.8))
    browser.arrives(f"{TRACE}/@roi=9/@id=10010:10100", "and a box on them becomes @id")

    means = traces.astype("f8").mean(axis=1).reshape(6, 4, 10)
    browser.open(f"{TRACE}/@mean/{BY_X}")
    got = [float(text) for text in browser.read(2.5 / 6, 0.5)]
    expect(np.allclose(got, [1, means[2].mean(), means[2].std()]), "a scan has positions, means and error bars", got)
    expect("1.0 mm" in browser.text("#readout"), "with the motor's units")
    links = [browser.value(css, "href") for css in ("#downloads a", "#table")]
    expect(all(link.endswith("/stats/groups.csv") for link in links), "its table is the first download", links)
    name = browser.value("#downloads a", "download")
    expect(
        "trace_mean_by=" in name and "data.trace @mean" in browser.driver.title, "named after the view, as the tab is"
    )
    browser.keep("scan")
    browser.choose("#set-errors", "sem")
    error = float(browser.read(2.5 / 6, 0.5)[2])
    expect(np.isclose(error, means[2].std(ddof=1) / 40**0.5), "the bars can be standard errors", error)
    browser.open(f"{TRACE}/@mean/{BY_X}/@by=LAB+STAGE+y")
    got = [float(text) for text in browser.read(3.5 / 4, 1 - 1.5 / 6)]
    expect(np.allclose(got, [0.5, 6, means[1, 3].mean()]), "two @by make a map", got)
    browser.keep("map")
    browser.open(f"{TRACE}/{BY_X}/@by=LAB+STAGE+y")
    browser.type("#at-group-0", "4\n")
    browser.wait(lambda: "group=4" in browser.driver.current_url and browser.is_idle(), "a group is chosen")
    y, sample, value = browser.read(0.5, 1 - 2.5 / 4)
    want = traces.reshape(6, 4, 10, -1)[4, 2, :, int(sample)].astype("f8").mean()
    expect(float(y) == 4 and np.isclose(float(value), want), "further groups have a slider", (y, value, want))

    spectrum = h5py.File(site / "plain.h5")["spectrum"]
    browser.open("plain.h5/spectrum/counts")
    got = [float(text) for text in browser.read((spectrum["energy"][7] - 699.9) / 22, 0.5)]
    is_right = got == [spectrum[name][7] for name in ("energy", "counts", "counts_errors")]
    expect(is_right and "eV" in browser.text("#readout"), "an NXdata has its axis, units and errors", got)
    table = urllib.parse.urlsplit(browser.value("#table", "href")).path
    expect(table.endswith("/counts/data.csv"), "and a link to its table", table)
    browser.keep("spectrum")


def single_values(browser: Browser, _: Path) -> None:
    for path, want in {
        "plain.h5/large": str(2**64 - 1),
        "plain.h5/title": MARKUP,
        "r0004/sources/LAB/STAGE/x.value/@id=10045": "0.5 mm",
        "r0004/sources/LAB/STAGE/speed.value": "2.5",
    }.items():
        browser.open(path)
        expect(browser.text("#value") == want, f"{path} shows its value", browser.text("figure"))
    for path, want_cells in {
        "r0004/sources/LAB/SHUTTER/state.value/@index=2:4": ["10002", "=SHUT", "10003", "OPEN"],
        "plain.h5/records": ["1", "2.5", "3", "4.5"],
    }.items():
        browser.open(path)
        expect(browser.texts("figure td") == want_cells, f"{path} shows a table", browser.text("figure"))
    browser.keep("table")


CHECKS = [images, colours, curves, single_values]

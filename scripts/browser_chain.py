"""Checks of the controls and of the chain's editor: each changes one thing in the path, and says so."""

import json
from pathlib import Path

import h5py
from browser_plots import expect_image
from browsers import Browser
from check_serving import FRAMES, TRAINS
from selenium.webdriver import Keys
from serving import expect

KEY = "r0042/aliases/frames"
FETCHED = "return performance.getEntriesByType('resource').map(({name, encodedBodySize}) => [name, encodedBodySize])"


def steps(browser: Browser, _: Path) -> None:
    rest = "@roi=16:48,16:48/@dtype=f4"
    browser.open(f"{KEY}/@id=10051/@entries=3/{rest}")
    browser.type("#at-train", "10050\n")
    browser.arrives(f"{KEY}/@id=10050/@entries=3/{rest}", "typing a train changes only the train")
    browser.type("#at-frame", "1\n")
    browser.arrives(f"{KEY}/@id=10050/@entries=1/{rest}", "typing a frame changes only the frame")
    for name, typo in ("train", "1005x"), ("train", "99"), ("frame", "4"):
        browser.type(f"#at-{name}", typo + "\n")
        is_kept = browser.path == f"{KEY}/@id=10050/@entries=1/{rest}"
        expect(is_kept and typo in browser.text(f"#note-{name}"), f"the {name} {typo} changes nothing, and says so")
    browser.run("scrollTo(0, 60); performance.clearResourceTimings()")
    browser.find("#slide-frame").send_keys(Keys.RIGHT)
    browser.arrives(f"{KEY}/@id=10050/@entries=2/{rest}", "an arrow key steps")
    values = [size for name, size in browser.run(FETCHED) if name.endswith(("/data.raw", "/data.npy"))]
    expect(values == [32 * 32 * 4], "which fetches only that frame", values)
    expect(browser.run("return [scrollY, document.activeElement.id]") == [60, "slide-frame"], "focus and scroll stay")
    expect_image(browser, FRAMES[TRAINS == 10050][2, 16:48, 16:48].astype("f4"), "and shows h5py's frame")
    browser.find("#slide-train").send_keys(Keys.END)
    browser.arrives(f"{KEY}/@id={TRAINS[-1]}/@entries=2/{rest}", "a slider goes through the trains")
    browser.press(Keys.LEFT * 12)
    earlier = sorted(set(TRAINS))[-13]
    browser.arrives(f"{KEY}/@id={earlier}/@entries=2/{rest}", "keys that come faster than pictures all count")
    expect_image(browser, FRAMES[earlier == TRAINS][2, 16:48, 16:48].astype("f4"), "and the last one's frame stays")
    browser.click("#all-train")
    browser.arrives(f"{KEY}/@entries=2/{rest}", "All drops only that choice")

    browser.open("r0042/@id=10042/aliases/frames/@roi=8:40/@entries=2")
    shown = [browser.value(f"#at-{name}") for name in ("train", "frame")]
    browser.open(f"{KEY}/@entries=-1/@index=42")
    shown += [browser.value(f"#at-{name}") for name in ("train", "frame")]
    expect(shown == ["10042", "2", "10042", "-1"], "the controls show what the path selects, in any order", shown)


def axes(browser: Browser, site: Path) -> None:
    stack = h5py.File(site / "plain.h5")["stack"][()]
    browser.open("plain.h5/stack")
    browser.type("#at-axis-1", "2\n")
    browser.arrives("plain.h5/stack/@roi=:,2", "an axis has a stepper")
    browser.click("#next-axis-0")
    browser.arrives("plain.h5/stack/@roi=1,2", "and so has another")
    browser.click("#crop")
    browser.drag((5.5 / 30, 2.5 / 20), (24.5 / 30, 11.5 / 20))
    browser.arrives("plain.h5/stack/@roi=1,2/@roi=2:12,5:25", "a box after them is on the axes that are left")
    expect_image(browser, stack[1, 2, 2:12, 5:25], "and has h5py's values")
    browser.open("plain.h5/stack/@roi=3/@roi=-1,2:12,5:25/@max=1")
    expect([browser.value(f"#at-axis-{i}") for i in (0, 1)] == ["3", "2"], "they stay after a later @roi")
    browser.click("#all-axis-0")
    browser.arrives("plain.h5/stack/@roi=:,-1,2:12,5:25/@max=2", "All leaves later selectors on their own axes")
    expect_image(browser, stack[:, -1, 2:12, 5:25].max(axis=2), "as in h5py")


def editor(browser: Browser, _: Path) -> None:
    browser.open(f"{KEY}/@index=0:10/@sum")
    browser.click("#insert-4")
    browser.wait(lambda: browser.texts("#suggestions code"), "selectors are offered")
    offered = set(browser.texts("#suggestions code"))
    is_fitting = {"@roi", "@cells"} <= offered and not {"@si", "@stack", "@rgb", "@stored"} & offered
    expect(is_fitting and "as NumPy indexes it" in browser.text("#editor"), "those that fit, with help", offered)
    browser.keep("editor")
    browser.click_text("@roi")
    browser.press("999\n")
    browser.sees(lambda: "999 is outside" in browser.text("#editor .problem"), "a bad argument gives its cause")
    expect(browser.path == f"{KEY}/@index=0:10/@sum", "and changes nothing")
    browser.type("#selector", "@roi=0:8\n")
    browser.arrives(f"{KEY}/@index=0:10/@roi=0:8/@sum", "a selector is inserted in place")
    browser.click("#step-3")
    browser.type("#selector", "index=5:50\n")
    browser.arrives(f"{KEY}/@index=5:50/@roi=0:8/@sum", "edited")
    browser.click("#step-3")
    browser.click("#move-right")
    browser.click("#move-right")
    browser.arrives(f"{KEY}/@roi=0:8/@sum/@index=5:50", "moved")
    browser.click("#remove-3")
    browser.arrives(f"{KEY}/@sum/@index=5:50", "and removed")
    browser.click("#add-selector")
    browser.press("@by=sample pos")
    motor = "SPB_IRU_MOTORS+MDL+SAMPLE_X+actualPosition.value"
    browser.sees(lambda: browser.texts("#suggestions code") == [motor], "the run's keys are offered for a REF")
    browser.keep("refs")
    browser.press(Keys.DOWN + "\n,0.05\n")
    browser.arrives(f"{KEY}/@sum/@index=5:50/@by={motor},0.05", "and one is taken with the keyboard")


def mending(browser: Browser, _: Path) -> None:
    browser.load(browser.url(f"{KEY}/@id=10003/@roi=99/@dtype=f4"))
    is_placed = browser.text(".blamed").startswith("@roi=99")
    expect(is_placed and "outside an axis" in browser.text("main .problem"), "a bad URL has its cause at its selector")
    browser.keep("bad-selector")
    browser.click("#edit-blamed")
    browser.type("#selector", "@roi=9\n")
    browser.arrives(f"{KEY}/@id=10003/@roi=9/@dtype=f4", "and the chain to mend it")
    browser.open(f"{KEY}/@id=10003/@entries=7/@dtype=f4")
    expect("@entries=7 leaves nothing" in browser.text("figure"), "an empty view names the selector that emptied it")
    browser.keep("empty")
    browser.click("#previous-frame")
    browser.arrives(f"{KEY}/@id=10003/@entries=3/@dtype=f4", "and keeps its controls")
    browser.open("r0042/aliases/xgm/@dtype=i1")
    expect(
        "i1" in browser.text("figure .problem"), "values that cannot be read give their cause in the picture's place"
    )
    browser.open("plain.h5/sparse")
    expect("too many to draw" in browser.text("figure"), "a vast dataset is not fetched")
    expect("40 kB in 1 chunk" in browser.text("#facts"), "and a sparse one has its stored size", browser.text("#facts"))


def long_pass(browser: Browser, _: Path) -> None:
    def passes() -> object:
        script = "fetch(arguments[0]).then((response) => response.text()).then(arguments[1])"
        return json.loads(browser.driver.execute_async_script(script, browser.root + ".runfs/status.json"))["passes"]

    browser.open("plain.h5/slow", "show=std", wait=False)
    browser.sees(
        lambda: "%" in browser.text("#progress") and "slow" in browser.text("#progress"),
        "a long pass shows its progress",
    )
    browser.keep("progress")
    browser.click("#stop")
    browser.sees(lambda: "Stopped" in browser.text("figure") and not passes(), "and can be stopped, in the server too")


CHECKS = [steps, axes, editor, mending, long_pass]

"""Time a step of the viewer: from an arrow key to the painted frame of a masked, assembled AGIPD-1M, on loopback.

Every step is to a frame that has not been read. The run takes 130 MB under TMPDIR.
"""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from browsers import BROWSERS, Browser, started
from serving import expect, served

sys.path.insert(0, str(Path(__file__).parent / "fixtures"))
from exdf_writer import ExdfFile, Key, file_name, gzip

NAME = "SPB_DET_AGIPD1M-1"
FRAMES = 30
VIEW = f"detectors/{NAME}-corr/image.data/@masked/@assembled=nominal/@id=10000/@entries=0"
STEP = """
    const [done, main, began] = [arguments[0], document.querySelector("main"), performance.now()];
    const fetched = () => performance.getEntriesByType("resource").map((each) => each.encodedBodySize);
    const afterPaint = (then) => requestAnimationFrame(() => setTimeout(then));
    const observer = new MutationObserver(() => {
        if (main.ariaBusy !== "false") return;
        observer.disconnect();
        afterPaint(() => done([performance.now() - began, fetched()]));
    });
    observer.observe(main, {attributeFilter: ["aria-busy"]});
    performance.clearResourceTimings();
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight", bubbles: true}));
"""


def write_run(folder: Path) -> None:
    """Stored as corrected data is: plain float32, and a compressed mask."""
    random, ids = np.random.default_rng(0), np.arange(FRAMES)
    data = random.standard_normal((FRAMES, 512, 128), "f4")
    mask = (random.random(data.shape) < 0.01).astype("u4")
    for module in range(16):
        keys = {
            "data": Key(data + module, storage={"chunks": (1, 512, 128)}),
            "mask": Key(mask, storage=gzip(1, 512, 128, level=1)),
        }
        with ExdfFile(folder / file_name(1, f"AGIPD{module:02d}", 0, "CORR"), [10000]) as f:
            f.instrument(
                f"{NAME}/CORR/{module}CH0:output", "image", FRAMES, keys | {"cellId": Key(ids), "pulseId": Key(ids)}
            )


def measure(browser: Browser) -> str:
    browser.open(VIEW)
    browser.run("document.querySelector('#slide-frame').focus()")
    steps = [browser.driver.execute_async_script(STEP) for _ in range(FRAMES - 1)]
    browser.arrives(VIEW.removesuffix("0") + str(FRAMES - 1), "every step was taken")
    shape = browser.texts("#facts dd")[2]
    frame_bytes = 4 * int(np.prod([int(length) for length in shape.split(" × ")]))
    rest = [sum(sizes) - frame_bytes for _, sizes in steps]
    expect(all(0 <= size < 50_000 for size in rest), "each fetched one frame, and little else", rest)
    times = [milliseconds for milliseconds, _ in steps]
    return (
        f"{statistics.median(times):.0f} ms (at most {max(times):.0f}) for {shape}: {frame_bytes} + {max(rest)} bytes"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runfs", default="./runfs", help="the binary to time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_run(Path(folder))
        for name in BROWSERS:
            with started(name) as browser, served(options.runfs, folder) as server:
                browser.log_in(server.login_url)
                print(f"{name}: {measure(browser)}")


if __name__ == "__main__":
    main()

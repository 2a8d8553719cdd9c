"""Headless Chromium and Firefox that talk to loopback only, and what a user does in them."""

import os
import re
import shutil
import time
import urllib.parse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver import ActionChains, Keys
from serving import expect

PATIENCE_SECONDS = 60
WIDTH, HEIGHT = 1280, 800

CHROMIUM_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --no-proxy-server
    --disable-background-networking --disable-component-update --disable-sync""".split()  # noqa: SIM905
FIREFOX_OFF = """app.update.enabled app.normandy.enabled browser.region.update.enabled browser.search.update
    browser.safebrowsing.malware.enabled browser.safebrowsing.phishing.enabled browser.safebrowsing.downloads.enabled
    browser.newtabpage.enabled datareporting.healthreport.uploadEnabled datareporting.policy.dataSubmissionEnabled
    datareporting.usage.uploadEnabled dom.push.connection.enabled extensions.update.enabled
    extensions.getAddons.cache.enabled extensions.systemAddon.update.enabled media.gmp-manager.updateEnabled
    network.captive-portal-service.enabled network.connectivity-service.enabled toolkit.telemetry.enabled
    toolkit.telemetry.unified""".split()  # noqa: SIM905
FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
# What goes wrong in the page's scripts, or against its security policy.
NOTE_ERRORS = """
    const note = (text) => sessionStorage.setItem("errors", (sessionStorage.getItem("errors") ?? "") + text + "\\n");
    addEventListener("error", (event) => note(event.message + " " + event.error?.stack));
    addEventListener("unhandledrejection", (event) => note(event.reason?.stack));
    addEventListener("securitypolicyviolation", (event) => note(event.violatedDirective));
"""
REDRAWN = (exceptions.NoSuchElementException, exceptions.StaleElementReferenceException)


def program(*names: str) -> str:
    for name in names:
        if path := shutil.which(name):
            return path
    raise SystemExit(f"FAILED: {names[0]} must be on PATH")


def chromium() -> Any:
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in [*CHROMIUM_FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox() -> Any:
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    for name, value in (dict.fromkeys(FIREFOX_OFF, False) | FIREFOX_SETTINGS).items():
        options.set_preference(name, value)
    env = os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1", "MOZ_CRASHREPORTER_DISABLE": "1"}
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"), env=env))


BROWSERS = {"chromium": chromium, "firefox": firefox}


@dataclass
class Browser:
    driver: Any
    screenshots: Path | None
    root: str = ""

    def run(self, script: str, *arguments: Any) -> Any:
        return self.driver.execute_script(script, *arguments)

    def wait(self, holds: Callable[[], object], claim: str) -> None:
        """Until the page has come to rest in a state for which holds is true."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                if holds():
                    return
            except REDRAWN:
                pass
            time.sleep(0.02)
        self.keep("failure")
        expect(False, claim, f"{self.driver.current_url}\n{self.text('body')[:3000]}\n{self.errors()}")

    def sees(self, holds: Callable[[], object], claim: str) -> None:
        self.wait(holds, claim)
        expect(True, claim)

    def errors(self) -> str:
        return str(self.run("return sessionStorage.getItem('errors') ?? ''"))

    def is_idle(self) -> bool:
        return bool(self.run("return document.querySelector('main').ariaBusy === 'false'"))

    def load(self, url: str, wait: bool = True) -> None:
        self.driver.get(url)
        self.run(NOTE_ERRORS)
        if wait:
            self.wait(self.is_idle, f"{url} is shown")

    def log_in(self, url: str) -> None:
        self.load(url)
        self.root = self.driver.current_url

    def url(self, path: str, query: str = "") -> str:
        return self.root + urllib.parse.quote(path, "/@=:,+") + "/" * bool(path) + (query and "?" + query)

    def open(self, path: str, query: str = "", wait: bool = True) -> None:
        """As a link in the page does, which is quicker than loading it anew."""
        link = "document.body.appendChild(Object.assign(document.createElement('a'), {href: arguments[0]}))"
        self.run(f"const link = {link}; link.click(); link.remove()", self.url(path, query))
        if wait:
            self.wait(self.is_idle, f"{path} is shown")

    @property
    def path(self) -> str:
        return urllib.parse.unquote(str(self.driver.current_url).removeprefix(self.root).partition("?")[0]).strip("/")

    def arrives(self, path: str, claim: str) -> None:
        self.sees(lambda: self.path == path and self.is_idle(), claim)

    def find(self, css: str) -> Any:
        return self.driver.find_element("css selector", css)

    def texts(self, css: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((element) => element.innerText.trim())"
        return list(self.run(script, css))

    def text(self, css: str) -> str:
        return "\n".join(self.texts(css))

    def value(self, css: str, name: str = "value") -> Any:
        return self.run("return document.querySelector(arguments[0])?.[arguments[1]]", css, name)

    def click(self, css: str) -> None:
        self.wait(lambda: self.find(css).click() is None, f"{css} can be clicked")

    def click_text(self, text: str) -> None:
        xpath = f'//main//*[self::a or self::button][. = "{text}"] | //li[code = "{text}"]'
        self.wait(lambda: self.driver.find_element("xpath", xpath).click() is None, f"{text} can be clicked")

    def type(self, css: str, text: str) -> None:
        """In place of what the box holds."""
        self.run("const box = document.querySelector(arguments[0]); box.focus(); box.select()", css)
        self.press(text)

    def press(self, keys: str) -> None:
        ActionChains(self.driver, 0).send_keys(keys.replace("\n", Keys.RETURN)).perform()

    def choose(self, css: str, value: str) -> None:
        self.click(f"{css} option[value='{value}']")
        self.wait(self.is_idle, f"{value} is shown")

    def point(self, x: float, y: float, actions: Any = None) -> Any:
        """Moves the pointer to a place in the plot, which goes from 0 to 1 rightwards and downwards."""
        area = self.find("#area")
        size = area.size
        offset = round((x - 0.5) * size["width"]), round((y - 0.5) * size["height"])
        return (actions or ActionChains(self.driver, 0)).move_to_element_with_offset(area, *offset)

    def read(self, x: float, y: float) -> list[str]:
        """What the page says is under the pointer, without units and remarks."""
        self.point(x, y).perform()
        return [re.sub(r"(?<!,) .*", "", text) for text in self.texts("#readout b")]

    def colour(self, x: float, y: float) -> list[int]:
        script = """const [area, canvas] = ["#area", "canvas"].map((css) => document.querySelector(css));
            const [x, y] = arguments;
            const at = [area.offsetLeft + x * area.offsetWidth, area.offsetTop + y * area.offsetHeight];
            return [...canvas.getContext("2d").getImageData(...at.map((x) => x * devicePixelRatio), 1, 1).data];"""
        return list(self.run(script, x, y))

    def drag(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        self.point(*end, self.point(*start).click_and_hold()).release().perform()

    def resize(self, width: int, height: int) -> None:
        """Firefox has a least width, of about 500 pixels."""
        if self.driver.name == "firefox":
            self.driver.set_window_size(width, height + self.run("return outerHeight - innerHeight"))
        else:
            metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
            self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def keep(self, name: str) -> None:
        if self.screenshots:
            self.driver.save_screenshot(self.screenshots / f"{self.driver.name}-{name}.png")


@contextmanager
def started(name: str, screenshots: Path | None = None) -> Iterator[Browser]:
    os.environ.update(SE_AVOID_STATS="true", SE_OFFLINE="true")
    with BROWSERS[name]() as driver:
        browser = Browser(driver, screenshots)
        browser.resize(WIDTH, HEIGHT)
        yield browser

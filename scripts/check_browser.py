"""Drive the viewer of `runfs serve` in headless Chromium and Firefox, and compare what it shows with h5py."""

import argparse
import http.client
import os
import subprocess
import sys
import tempfile
import threading
import urllib.parse
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import browser_chain
import browser_pages
import browser_plots
import numpy as np
from browser_data import MARKUP, write_site
from browsers import BROWSERS, Browser, started
from check_serving import FRAMES, TRAINS
from serving import TIMEOUT, Server, expect, served

PROXY_PREFIX = "/user/ada/proxy/8642"
CHECKS = [*browser_plots.CHECKS, *browser_chain.CHECKS, *browser_pages.CHECKS]


@contextmanager
def proxied(server: Server) -> Iterator[tuple[str, list[str]]]:
    """A proxy like Jupyter's. Gives its login URL, and the cookies that reach it outside the server's pages."""
    leaked: list[str] = []

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if not self.path.startswith(PROXY_PREFIX + urllib.parse.urlsplit(server.login_url).path):
                leaked.extend(self.headers.get_all("Cookie", []))
                return self.send_error(404)
            with closing(http.client.HTTPConnection(server.address, timeout=TIMEOUT)) as connection:
                headers = {**self.headers, "X-Forwarded-Prefix": PROXY_PREFIX}
                connection.request("GET", self.path.removeprefix(PROXY_PREFIX), headers=headers)
                response = connection.getresponse()
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    if name != "Transfer-Encoding":  # read() has undone it
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(response.read())

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield server.login_url.replace(server.address, f"127.0.0.1:{proxy.server_port}{PROXY_PREFIX}"), leaked
        proxy.shutdown()


def expect_code_reads(browser: Browser, server: Server, want: Any, claim: str) -> None:
    """Pastes the page's lines as it says, with no RUNFS_TOKEN, and types the token when they ask."""
    env = {name: value for name, value in os.environ.items() if name != "RUNFS_TOKEN"}
    python = browser.text("#python") + "\nnp.save('python.npy', data)"
    shell = browser.text("#set-token") + "\n" + browser.text("#curl")
    with tempfile.TemporaryDirectory() as work:
        for command in ([sys.executable, "-c", python], ["bash", "-c", shell]):
            options: dict[str, Any] = {"capture_output": True, "timeout": TIMEOUT, "start_new_session": True}
            subprocess.run(command, cwd=work, env=env, input=server.token + "\n", text=True, check=True, **options)
        got = [np.load(path) for path in Path(work).iterdir()]
    expect(len(got) == 2 and all(np.array_equal(each, want) for each in got), claim)


def under_a_proxy(browser: Browser, server: Server) -> None:
    with proxied(server) as (login_url, leaked):
        browser.log_in(login_url)
        expect(server.token not in browser.driver.current_url, "the token leaves the address bar")
        for text in "r0042", "frames":
            browser.click_text(text)
        browser.click("#next-train")
        browser.arrives("r0042/aliases/frames/@id=10001", "links and steps hold under a proxy's prefix")
        expect_code_reads(browser, server, FRAMES[TRAINS == 10001], "the page's Python and curl read h5py's frames")
        browser.open(f"plain.h5/{MARKUP}")
        expect_code_reads(browser, server, np.arange(60).reshape(3, 4, 5), "also of a name full of quotes")
        browser.driver.get(urllib.parse.urljoin(login_url, "/"))
        expect(not leaked, "another server on the same host gets no cookie", leaked)


def check(browser: Browser, runfs: str, site: Path, only: list[str]) -> None:
    with served(runfs, site) as server:
        if not only:
            under_a_proxy(browser, server)
        browser.log_in(server.login_url)
        for each in CHECKS:
            if not only or each.__name__ in only:
                each(browser, site)
        expect(not browser.errors(), "no script failed, or broke the security policy", browser.errors())
    with served(runfs, "--listen", server.address, site, token=server.token):
        browser.load(browser.url("plain.h5/large"))
        expect(browser.text("#value") == str(2**64 - 1), "a bookmark works after a restart with the same token")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runfs", default="./runfs", help="the binary to check")
    parser.add_argument("--browser", choices=BROWSERS, action="append", help="only in this one")
    parser.add_argument("--only", choices=[each.__name__ for each in CHECKS], action="append", default=[])
    parser.add_argument("--screenshots", type=Path, metavar="FOLDER", help="keep a picture of each kind of page")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        site = Path(folder, "raw")
        write_site(site)
        for name in options.browser or BROWSERS:
            print(f"In {name}")
            with started(name, options.screenshots) as browser:
                check(browser, options.runfs, site, options.only)


if __name__ == "__main__":
    main()

"""Headless Chromium, for the tests of HTML pages."""

import contextlib
import os
import re
import shutil

import pytest

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--window-size=1300,900",
]


@contextlib.contextmanager
def chromium():
    """Skips the test without a browser that can read the tests' files, as Ubuntu's snap cannot."""
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not program or not driver or program.startswith("/snap/"):
        pytest.skip("no chromium and chromedriver on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    session = webdriver.Chrome(service=webdriver.chrome.service.Service(driver), options=options)
    try:
        yield session
    finally:
        session.quit()


class Page:
    def __init__(self, session, path):
        self.session = session
        session.get(path.as_uri())
        self.settle()

    def settle(self):
        """Waits for the drawing, and fails on a script's error or a refused request."""
        self.session.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        assert self.session.get_log("browser") == []
        assert re.findall(r"NaN|undefined|\[object|Infinity", self.text("body")) == []

    def run(self, script, *arguments):
        return self.session.execute_script(script, *arguments)

    def find(self, selector):
        return self.session.find_element("css selector", selector)

    def text(self, selector):
        return self.run("return document.querySelector(arguments[0]).innerText", selector)

    def sections(self):
        return self.run("return [...document.querySelectorAll('section')].map(section => section.id)")

    def press(self, section, label):
        button = self.session.find_element(
            "xpath", f"//*[@id='{section}']//button[starts-with(., '{label}')]"
        )
        self.run("arguments[0].scrollIntoView({block: 'center'})", button)
        button.click()
        self.settle()

    def rows(self, section):
        head, *body = self.run(
            "return [...document.querySelector(`#${arguments[0]} table`).rows]"
            ".map(row => [...row.cells].map(cell => cell.textContent))",
            section,
        )
        return [dict(zip(head, row)) for row in body]

    def tips(self, section):
        """The first line of every tooltip that pointing across a section's canvas brings up."""
        return set(
            self.run(
                """const canvas = document.querySelector(`#${arguments[0]} canvas`), found = [];
                const box = canvas.getBoundingClientRect(), tip = document.getElementById("tip");
                for (let y = 5; y < box.height; y += 18)
                  for (let x = 0; x < box.width; x += 24) {
                    const place = {clientX: box.left + x, clientY: box.top + y};
                    canvas.dispatchEvent(new PointerEvent("pointermove", place));
                    if (!tip.hidden) found.push(tip.firstChild.textContent);
                  }
                return found;""",
                section,
            )
        )

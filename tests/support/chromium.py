"""A browser that a test drives as a person would. It can reach 127.0.0.1 only."""

import os
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from openceres.page.browser import NoBrowserError, find_browser

_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--window-size=1400,900",
)


@contextmanager
def chromium():
    try:
        browser, driver = find_browser()
    except NoBrowserError:
        pytest.skip("Chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for flag in (*_FLAGS, *(["--no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


def eventually(browser, condition):
    return WebDriverWait(browser, 120, 0.1, [WebDriverException]).until(lambda _: condition())


def find(browser, selector):
    return eventually(browser, lambda: browser.find_element(By.CSS_SELECTOR, selector))


def texts(browser, selector):
    return [element.text for element in browser.find_elements(By.CSS_SELECTOR, selector)]


def follow(browser, link_text):
    """Clicks a link, and returns when the page that had it is gone."""
    _leave_by(browser, eventually(browser, lambda: browser.find_element(By.LINK_TEXT, link_text)))


def press(browser, button_text):
    """The same for a form's button."""
    _leave_by(browser, eventually(browser, lambda: browser.find_element(By.XPATH, f"//button[.='{button_text}']")))


def _leave_by(browser, link):
    browser.execute_script("window.isOldPage = true")
    link.click()
    eventually(browser, lambda: browser.execute_script("return !window.isOldPage && document.readyState == 'complete'"))

"""The console, in headless Chromium."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, WebDriverException
from selenium.webdriver.chrome.webdriver import WebDriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from harness import Server, Start, eventually

MARKUP = "<img src=x onerror=alert(1)>/&amp;?#"


class Console:
    def __init__(self, browser: WebDriver) -> None:
        self.browser = browser

    def open(self, server: Server, page: str, expected: str) -> None:
        self.browser.get(f"{server.url}/#/{page}")
        self.shows(expected)

    def shows(self, *texts: str) -> None:
        def has_all() -> bool:
            shown = self.browser.execute_script("return document.querySelector('main').innerText")
            return all(text in shown for text in texts)

        eventually(has_all)
        assert self.browser.find_elements(By.CSS_SELECTOR, "main img") == []

    def type(self, name: str, text: str) -> None:
        field = self.browser.find_element(By.NAME, name)
        field.clear()
        field.send_keys(text)

    def click(self, label: str) -> None:
        def click_it() -> bool:
            path = f"(//main//a | //main//button)[. = '{label}']"
            try:
                found = self.browser.find_elements(By.XPATH, path)
                for element in found[:1]:
                    element.click()
            except StaleElementReferenceException:
                return False
            return bool(found)

        eventually(click_it)


@pytest.fixture
def console() -> Iterator[Console]:
    driver = shutil.which("chromedriver")
    if not driver:
        raise WebDriverException("install chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    # CI runs as root, where Chromium has no sandbox. It opens only the pages of these tests.
    for flag in ["headless", "no-sandbox", "disable-background-networking", "window-size=1280,900"]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield Console(browser)
        log = browser.execute("getLog", {"type": "browser"})["value"]
        assert [line for line in log if line["source"] != "network"] == []


def funded(server: Server) -> Server:
    server.send(MARKUP, {"Open": {"owner": MARKUP}})
    server.send(MARKUP, {"Deposit": {"amount": 100}})
    return server


def test_a_command_is_sent_from_a_form(start: Start, console: Console) -> None:
    server = funded(start())
    console.open(server, "map", "credit-transfers")
    console.click("Deposit")
    console.shows("Give memo")
    console.type("aggregate id", MARKUP)
    console.type("amount", "5")
    console.browser.find_element(By.NAME, "give memo").click()
    console.type("memo", MARKUP)
    console.click("Send")
    console.shows("accepted", f"account/{MARKUP}", f'amount: 5, memo: "{MARKUP}"')

    commands = Select(console.browser.find_element(By.NAME, "Command"))
    assert [it.text for it in commands.options] == ["Open", "Deposit", "Withdraw", "Transfer"]
    commands.select_by_value("Withdraw")
    console.type("amount", str(2**64 - 1))
    console.click("Send")
    console.shows("rejected", f"the balance is 105, which is less than {2**64 - 1}")

    console.click(f"account/{MARKUP}")
    console.shows("State at version 3", f"amount: {2**64 - 1}")
    console.click("Show as a test")
    console.shows('.rejects("insufficient-funds")')
    console.browser.find_elements(By.XPATH, "//button[. = 'State']")[1].click()
    console.shows("State at version 2", '"balance": 100')


def test_a_cause_is_followed_from_the_live_feed(start: Start, console: Console) -> None:
    server = funded(start())
    console.open(server, "events", "Deposited")
    server.send(MARKUP, {"Transfer": {"to": "<b>nobody</b>", "amount": 30}})
    console.shows("TransferRefunded", MARKUP)
    console.click("4")
    console.shows("A workflow or an effect asked", "TransferSent", "TransferRefunded")
    console.click("bank 3")
    console.shows("A caller or a process asked", "account/<b>nobody</b>", "(not-open)")

    console.open(server, "events?containing=nobody&type=TransferSent", "Positions 1 to 4")
    assert len(console.browser.find_elements(By.CSS_SELECTOR, "tbody tr")) == 1


def test_a_dead_letter_is_redriven(start: Start, console: Console, tmp_path: Path) -> None:
    receipts = tmp_path / "receipts"
    server = funded(start(receipts=str(receipts), attempts="1"))
    server.send(MARKUP, {"Withdraw": {"amount": 7}})
    console.open(server, "letters", "No such file")
    console.shows("file-receipt", MARKUP)
    receipts.mkdir()
    console.click("Redrive")
    console.shows("There are no dead letters")
    eventually(lambda: [it.read_text() for it in receipts.iterdir()] == ["7"])


def test_a_view_is_read_and_rebuilt(start: Start, console: Console) -> None:
    server = funded(start())
    server.send("other", {"Open": {"owner": "Olga"}})
    eventually(lambda: len(server.get("/views/balances")["items"]) == 2)
    console.open(server, "views", MARKUP)
    console.type("prefix", "nothing")
    console.click("Show")
    console.shows("No rows")
    console.click("Rebuild")
    eventually(lambda: "has been built again" in server.log.read_text())


def test_a_token_is_asked_for(start: Start, console: Console) -> None:
    server = start(tokens="read=0123456789abcdef")
    console.open(server, "aggregates", "needs a token")
    console.type("token", "wrong")
    console.click("Open")
    console.shows("not known")
    console.type("token", "0123456789abcdef")
    console.click("Open")
    console.shows("Aggregates", "the scope `admin`")

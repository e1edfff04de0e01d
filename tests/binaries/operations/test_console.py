"""The console, in headless Chromium."""

from pathlib import Path

from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from browser import Console
from harness import Server, Start, eventually

MARKUP = "<img src=x onerror=alert(1)>/&amp;?#"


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
    offered = [it.text for it in commands.options]
    assert offered == ["Open", "Deposit", "Withdraw", "Transfer", "Move"]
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


def test_a_tenant_and_its_users_are_shown_and_acted_in(start: Start, console: Console) -> None:
    token = "secret-0123456789abcdef"
    server = start(tokens=f"sue:admin={token}")
    for tenant, account in [("north", "ann"), ("north", "bob"), ("south", "ann")]:
        opening = {"Open": {"owner": f"{account} of the {tenant}"}}
        headers = {"authorization": f"Bearer {token}", "tenant": tenant, "meta-note": MARKUP}
        assert server.request(f"/commands/account/{account}", opening, **headers)[0] == 200
    console.open(server, "events", "needs a token")
    console.type("token", token)
    console.click("Open")
    console.shows("account@north/bob", "account@south/ann", "sue")
    console.click("3")
    console.shows(f'note: "{MARKUP}", user: "sue"')
    console.click("account@south/ann")
    console.shows("State at version 1", "ann of the south")

    console.type("tenant", "north\n")
    console.shows("ann of the north")
    console.browser.find_element(By.LINK_TEXT, "Send a command").click()
    console.shows("Aggregate", "Send")
    Select(console.browser.find_element(By.NAME, "Command")).select_by_value("Deposit")
    console.type("aggregate id", "bob")
    console.type("amount", "5")
    console.click("Send")
    console.shows("accepted", "account@north/bob")

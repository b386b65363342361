from playwright.sync_api import expect

from memory.transfer.uploads.models import Import
from tests.fixtures.people import PASSWORD
from tests.memory.transfer.imports.helpers import finish
from tests.memory.transfer.imports.samples import lines, said


def test_an_upload_is_followed_live_to_its_end(browser_page, owner):
    page = browser_page
    page.goto("/admin/memory/import/add/")
    page.fill("[name=username]", "owner")
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    file = {"name": "talk.jsonl", "mimeType": "text/plain", "buffer": lines(said("Hi"), "{oops")}
    page.set_input_files("[name=file]", file)
    # Unfold copies a chosen file's name into the nearest text input.
    expect(page.locator("[name=me]")).to_have_value("")
    page.get_by_role("button", name="Import", exact=True).click()
    page.wait_for_selector("text=Waiting for its turn")
    finish(Import.objects.get())
    page.wait_for_selector("text=Everything that went in can be searched")
    expect(page.get_by_role("cell", name="line 2")).to_be_visible()

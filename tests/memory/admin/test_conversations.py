from playwright.sync_api import expect

from memory.conversations.models import Message, Round, Stream
from memory.conversations.recording import record_round
from memory.erasure import hooks
from memory.memories.models import Memory
from memory.notes.models import Note
from tests.fixtures.conversations import archive, hearing, say
from tests.fixtures.people import PASSWORD, pages, person


def numbered(count):
    return [{"role": "user", "content": f"Message {number}."} for number in range(1, count + 1)]


def test_paging_and_clearing_in_a_browser(browser_page):
    owner, teammate = person("owner"), person("teammate")
    say(teammate, data_source="theirs")
    for number in range(11):
        say(owner, data_source=f"source-{number}")
    record_round(owner, messages=numbered(25), data_source="<b>long</b>")
    page, rows = browser_page, browser_page.locator("tbody tr")

    def click(name, role="link"):
        assert "theirs" not in page.content()
        page.get_by_role(role, name=name, exact=True).click()
        page.wait_for_load_state()

    page.goto("/memory-manage")
    page.fill("[name=username]", "owner")
    page.fill("[name=password]", PASSWORD)
    page.press("[name=password]", "Enter")
    expect(rows).to_have_count(10)
    click("Next")
    expect(rows).to_have_count(2)
    click("20")
    expect(rows).to_have_count(12)
    click("<b>long</b>")
    expect(page.locator("article p")).to_have_text([said["content"] for said in numbered(20)])
    click("Next")
    expect(page.locator("article")).to_have_count(5)
    click("Clear")
    expect(page.locator("form dd")).to_have_text(["1", "25"])
    click("Clear", "button")
    expect(page.get_by_text("Messages deleted: 25.")).to_be_visible()
    click("Clear all")
    expect(page.locator("form dd")).to_have_text(["11", "22"])
    click("Clear all", "button")
    expect(page.get_by_text("record a first one")).to_be_visible()
    assert page.goto(f"/memory-manage/{Stream.objects.get(data_source='theirs').id}").status == 404
    assert Message.objects.count() == 2


def test_a_clear_asks_first_and_offers_to_erase_what_was_learned(owner):
    say(owner)
    with hearing(hooks.count_learned, {Memory: 77}), hearing(hooks.erase_learned, 77) as erased:
        assert "<dt>Memories</dt><dd>77</dd>" in pages(owner).get("/memory-manage/clear?learned=on").text
        assert (Round.objects.count(), erased) == (1, [])
        assert "erased: 77" in pages(owner).post("/memory-manage/clear", {"learned": "on"}, follow=True).text


def test_shared_history_is_in_the_admin_and_not_on_the_management_page(owner, teammate, team):
    stream = archive(record_round(owner, messages=numbered(25), data_source="slack", conversation="c1"), team)
    client, message = pages(teammate), Message.objects.get(sequence=21)
    assert "slack" not in client.get("/memory-manage").text
    assert client.get(f"/memory-manage/{stream.id}").status_code == 404
    assert "slack" in client.get("/admin/memory/stream/?o=4").text
    for address in (
        "/admin/",
        "/admin/memory/thread/?data_source=slack&stream__imported__exact=1",
        f"/admin/memory/stream/{stream.id}/",
    ):
        assert "Message 1." in client.get(address).text
    shown = client.get(f"/admin/memory/message/{message.id}/", follow=True)
    assert shown.redirect_chain[0][0].endswith(f"?page=2#message-{message.id}")
    assert f'id="message-{message.id}"' in shown.text


def test_a_round_is_saved_marked_and_deleted_from_its_conversation(owner):
    client, address = pages(owner), f"/admin/memory/round/{say(owner).id}/"
    client.post(f"{address}note/", {"title": "Sales", "space": owner.user.personal_space_id})
    assert Note.objects.get().title == "Sales"
    assert "kept out of context" in client.post(address, {"outcome": "error"}, follow=True).text
    assert "Nothing has been said yet" in client.post(f"{address}delete/", follow=True).text


def test_odd_page_numbers_and_sizes_fall_back(owner):
    say(owner, data_source="sales")
    for query in ("size=0", "size=-1", "size=x&page=x", "size=²", "size=99999999999&page=99999999999"):
        assert "owner:sales" in pages(owner).get(f"/memory-manage?{query}").text

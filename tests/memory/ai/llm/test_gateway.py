import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.utils import timezone
from pydantic import BaseModel

from memory.ai.llm import gateway
from memory.ai.llm.errors import BadReply, CapReached, Misconfigured, Outage, Refused
from memory.ai.llm.models import ModelUsage
from tests.fixtures.llm import DROP, HANG, Raw, completion
from tests.fixtures.people import agent, api, pages, person


class Answer(BaseModel):
    words: list[str]


def ask(actor, **options):
    return gateway.ask(
        tenant_id=actor.user.tenant_id, purpose="try", instructions="Be brief.", text="私の秘密", read=str, **options
    )


def ask_for(actor, **options):
    return gateway.ask_for(
        Answer, tenant_id=actor.user.tenant_id, purpose="try", instructions="List <b>.", text="Go", **options
    )


def usage():
    return ModelUsage.objects.values_list("requests", "failures", "input_tokens", "output_tokens").get()


def test_a_reply_is_read_and_counted(owner, llm, settings, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-endpoint")
    settings.DAYBOOK_LLM_OPTIONS = {"temperature": 0, "max_completion_tokens": None}
    llm.script("<think>Hm.</think>\n Yes. ")
    sizes = []
    assert ask(owner, before_attempt=sizes.append) == "Yes."
    [request] = llm.requests
    assert (request.instructions, request.text, [request.size]) == ("Be brief.", "私の秘密", sizes)
    assert request.body.keys() == {"model", "messages", "temperature"}
    assert request.headers["Authorization"] == "Bearer none"
    assert usage() == (1, 0, 10, 5)


@pytest.mark.parametrize(
    ("reply", "error", "requests"),
    [
        (HANG, Outage, 3),
        (DROP, Outage, 3),
        (429, Outage, 3),
        (Raw(status=429, headers={"Retry-After": "600"}), Outage, 1),
        (500, Outage, 3),
        (400, Refused, 1),
        (401, Misconfigured, 1),
        (404, Misconfigured, 1),
        (" ", BadReply, 3),
        (None, BadReply, 3),
        ("a\x00b", BadReply, 3),
        ("<think>Never done", BadReply, 3),
        (completion("It was cut sh", "length"), BadReply, 3),
        (Raw(b"<html>", headers={"Content-Type": "text/html"}), BadReply, 3),
        (Raw(b'{"choices": []}'), BadReply, 3),
        (Raw(b'{"choices": [{"message": {"content": 7}}]}'), BadReply, 3),
    ],
)
def test_retries_are_bounded_and_counted(owner, llm, settings, reply, error, requests):
    settings.DAYBOOK_LLM_TIMEOUT_SECONDS = 0.2 if reply is HANG else 60
    llm.default = reply
    with pytest.raises(error) as failure:
        ask(owner)
    assert usage()[:2] == (len(llm.requests), requests) == (requests, requests)
    assert "秘密" not in failure.value.message + ModelUsage.objects.get().last_error


def test_it_waits_as_long_as_the_endpoint_asks(owner, llm, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    llm.script(Raw(status=429, headers={"Retry-After": "4"}))
    assert (ask(owner), pauses) == ("Fine.", [4])


def test_json_is_asked_for_again_until_it_has_the_shape(owner, llm, settings):
    def check(answer):
        if not answer.words:
            raise ValueError

    settings.DAYBOOK_LLM_ATTEMPTS = 5
    llm.script('{"words": [', {"words": 1}, {"words": []}, {"words": ["\x00"]}, '```json\n{"words": ["tea"]}\n```')
    assert ask_for(owner, check=check) == Answer(words=["tea"])
    assert llm.requests[0].instructions.startswith("List <b>.")
    assert llm.requests[0].body["response_format"]["json_schema"]["schema"] == Answer.model_json_schema()
    assert usage()[:2] == (5, 4)


def test_parallel_callers_stop_at_their_tenants_cap_until_tomorrow(transactional_db, llm, settings):
    settings.DAYBOOK_LLM_DAILY_CAP = 3
    owner, outsider = person("owner"), person("outsider", tenant="rival")

    def is_answered(_number):
        try:
            return bool(ask(owner))
        except CapReached:
            return False
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(is_answered, range(8))) == len(llm.requests) == 3
    assert ask(outsider) == "Fine."
    with time_machine.travel(timezone.now() + timedelta(days=1)):
        assert ask(owner) == "Fine."


def test_admins_test_the_connection_and_see_their_own_usage(llm, owner, tenant_admin, outsider, superuser):
    llm.script(completion("Ready, and there is much to s", "length"), 401)
    assert api(tenant_admin).post("/llm/test").json()["ok"]
    assert "Check DAYBOOK_LLM_KEY" in pages(outsider).post("/admin/language-model/", follow=True).text
    assert api(tenant_admin).get("/llm").json() == {"model": "stand-in", "daily_cap": 5000, "requests_today": 1}
    seen = [api(admin).get("/llm/usage").json()["results"] for admin in (tenant_admin, superuser)]
    assert [[row["tenant"] for row in rows] for rows in seen] == [["acme"], ["acme", "rival"]]
    for client in (api(owner), agent(tenant_admin)):
        assert {client.post("/llm/test").status_code, client.get("/llm/usage").status_code} == {403}
    assert len(llm.requests) == 2


def test_with_no_endpoint_the_page_says_how_to_set_one(tenant_admin):
    assert gateway.model_name() is None
    assert "DAYBOOK_LLM_URL" in pages(tenant_admin).get("/admin/language-model/").text
    assert "No language model is set" in api(tenant_admin).post("/llm/test").json()["error"]

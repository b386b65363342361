import re

from memory.rounds.recording import record_round
from tests.fixtures.people import api

PROPOSAL = "I can migrate the orders table to the new cluster tonight. Shall I go ahead?"
QUESTION = "Did the user approve the migration of the orders table?"


def talk(actor, *turns, conversation="ops", **options):
    """Each turn is (id, role, content)."""
    messages = [{"id": name, "role": role, "content": content} for name, role, content in turns]
    return record_round(actor, messages=messages, conversation=conversation, **options)


def ask(actor, question=QUESTION, **body):
    response = api(actor).post("/api/v1/evidence", {"question": question, **body}, format="json")
    assert response.status_code == 200, response.content
    return response.json()


def by_source(pack):
    return {hit["source_id"]: hit for hit in pack["hits"]}


def numbered(count, text="The orders table, remark {}."):
    return [{"id": f"r{number}", "text": text.format(number)} for number in range(count)]


def agreeing(request):
    """A language model that gives everything full marks."""
    checks = dict.fromkeys(re.findall(r'<check name="(\w+)"', request.text), 1)
    numbers = re.findall(r'<record number="(\d+)"', request.text)
    return {"verdicts": [{"number": int(n), "score": 1, "nature": "decision", "checks": checks} for n in numbers]}

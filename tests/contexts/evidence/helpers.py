from memory.conversations.recording import record_round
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

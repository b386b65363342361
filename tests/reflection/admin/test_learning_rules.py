from django.urls import reverse

from reflection.rules.services import add_learning_rule, list_learning_rules
from tests.fixtures.people import pages
from tests.support.forms import open_form


def test_adding_a_rule_again_keeps_what_was_typed_and_leads_to_the_first(owner):
    rule, client = add_learning_rule(owner, data_source="<b>mail", purpose="First"), pages(owner)
    form = open_form(client, reverse("admin:learning_rule_add"))
    page = form.send(client, data_source="<b>mail", purpose="Second").text
    assert "&lt;b&gt;mail already has a rule" in page
    assert f'href="{reverse("admin:learning_rule", args=[rule.id])}">Open that rule</a>' in page
    assert ("Second" in page, list_learning_rules(owner).get().purpose) == (True, "First")
    assert form.send(client, data_source="chat").status_code == 302

import pytest

from memory.core.errors import Conflict
from reflection.rules.services import add_learning_rule, list_learning_rules, set_learning_rule


def test_adding_a_rule_replaces_none(owner, team):
    rule = add_learning_rule(owner, data_source="mail", purpose="First")
    with pytest.raises(Conflict, match="mail already has a rule") as refusal:
        add_learning_rule(owner, data_source="mail", purpose="Second")
    assert (refusal.value.details, list_learning_rules(owner).get().purpose) == ({"id": rule.id}, "First")
    assert add_learning_rule(owner, data_source="mail", space=team.id) != rule
    assert set_learning_rule(owner, data_source="mail", purpose="Second") == rule

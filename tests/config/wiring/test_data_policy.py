import pytest
from django.apps import apps
from django.db.models import CASCADE

from memory.identity import data_policy
from memory.identity.models import Space, Tenant, User

MODELS = [model for app in ("memory", "reflection", "contexts") for model in apps.get_app_config(app).get_models()]


def test_every_model_says_how_it_is_erased_and_exported():
    assert [model.__name__ for model in MODELS if model not in data_policy.policies] == []


@pytest.mark.parametrize("policy", data_policy.policies.values(), ids=lambda policy: policy.model.__name__)
def test_rows_go_with_what_they_say_they_go_with(policy):
    model = policy.model
    if not policy.erased_with:
        assert not getattr(model, "space_path", ""), "Content of a space must go with it."
        return
    for name in policy.erased_with.split("__"):
        field = model._meta.get_field(name)
        assert field.remote_field.on_delete is CASCADE
        model = field.related_model
    assert model in (Space, User, Tenant)

from collections.abc import Mapping
from typing import Any

from memory.core.validators import check_name
from memory.transfer.uploads.loader import Loader
from reflection.rules.models import LearningRule
from reflection.rules.services import checked_settings


def check_rule(loader: Loader, rule: LearningRule, record: Mapping[str, Any]) -> None:
    check_name("data_source", rule.data_source)
    settings = checked_settings(
        {
            "purpose": rule.purpose,
            "learn_kinds": rule.learn_kinds,
            "profile_fields": rule.profile_fields,
            "categories": rule.categories,
        }
    )
    vars(rule).update(settings)

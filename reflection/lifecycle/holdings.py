from collections.abc import Mapping
from typing import Any

from memory.identity import access, data_policy
from memory.identity.access import Actor
from memory.transfer.exports.arrival import Arrival
from memory.transfer.exports.ports import Port, register
from reflection.lifecycle import thresholds
from reflection.lifecycle.ageing import to_revive
from reflection.lifecycle.models import StageCount, Thresholds

data_policy.hold(Thresholds, erased_with="space")
data_policy.hold(StageCount, erased_with="space", left_out_of_export="Figures for a chart, with no content.")


def check_thresholds(arrival: Arrival, row: Thresholds, record: Mapping[str, Any]) -> None:
    thresholds.check(row)


register(Thresholds, Port(needs_person=True, check=check_thresholds))


@data_policy.counts_pending
def memories_to_revive(actor: Actor) -> int:
    return to_revive().filter(space__in=access.readable_space_ids(actor)).count()

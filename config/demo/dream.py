from config.demo.learning import write_back_then
from config.demo.workspace import Workspace
from memory.ai.llm import gateway
from memory.jobs import runner
from reflection.dream import running, services

DECISIONS = (
    "For the Osaka pop-up we decided to rent the stall for 12 days.",
    "For the Osaka pop-up we decided to bring 40 tins of hojicha.",
    "For the Osaka pop-up we decided not to take cash.",
    "春茶礼盒决定定价 268 元。",
    "春茶礼盒决定不用塑料包装。",
    "抹茶の定期便は月に2回届けることにしました。",
    "抹茶の定期便は送料を取らないことにしました。",
)


def populate(workspace: Workspace) -> None:
    owner = workspace.owner
    for days_ago, text in zip((18, 16, 16, 9, 7, 4, 2), DECISIONS, strict=True):
        write_back_then(owner, days_ago=days_ago, text=text, kind="decision", category="sales")
    dream = services.start_dream(owner)
    if not gateway.model_name():  # A model isn't called inside the demo's transaction, so the worker does that.
        runner.run_unit_to_end(running.JOB, dream.space_id)

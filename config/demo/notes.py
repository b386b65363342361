"""Notes of the fictional tea shop."""

from config.demo.workspace import Workspace
from memory.notes.services import create_note, edit_note
from memory.notes.tags import ALWAYS_LOAD

_PERSONAL = {
    "How I work": (
        [ALWAYS_LOAD],
        "- Give me the short version first.\n- Prices are in euros, with tax.\n- Ask before you change anything that "
        "customers see.\n\nThis quarter's aims are in [[Goals]].\n",
    ),
    "Goals": (["planning"], "- [x] Choose a payment provider\n- [ ] Ship the new checkout\n- [ ] Open in Japan\n"),
}
_SHARED = {
    "checkout/Checkout brief": (
        [ALWAYS_LOAD, "checkout"],
        "Too many customers give up at the address form, so the new checkout is one page.\n\n## Rules\n\n"
        "- Guests can pay without an account.\n- Card details never reach our servers; see [[Payment methods]].\n"
        "- Write every message as in [[Tone of voice]].\n\n## Status\n\nDesign is under review.\n",
    ),
    "checkout/Payment methods": (
        ["checkout"],
        "| Market | Methods |\n|---|---|\n| Europe | Card, SEPA |\n| [[日本向けの配送\\|Japan]] | Card, konbini |\n"
        "| [[中国市场上线计划\\|China]] | Alipay, WeChat Pay |\n\nRefunds go back the way that the money came.\n",
    ),
    "handbook/Tone of voice": (
        ["handbook"],
        "Write as you would speak across the counter: warm, brief and exact.\n\n"
        "> Steep for two minutes at 70 °C.\n\nWe make **no health claims** about tea.\n",
    ),
    "markets/日本向けの配送": (["japan"], "国内倉庫から発送し、通常は二日で届く。抹茶は夏の間、クール便で送る。\n"),
    "markets/中国市场上线计划": (["china"], "先在上海试运营，首批上架十二款茶。付款方式见 [[Payment methods]]。\n"),
}


def populate(workspace: Workspace) -> None:
    for path, (tags, body) in _PERSONAL.items():
        create_note(workspace.owner, path=path, tags=tags, body=body)
    brief, *_others = [
        create_note(workspace.owner, space=workspace.team_space.id, path=path, tags=tags, body=body)
        for path, (tags, body) in _SHARED.items()
    ]
    status = "Design is approved. The address form is being built."
    edit_note(workspace.teammate, note_id=brief.id, op="replace_section", section="Status", text=status)

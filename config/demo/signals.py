from datetime import timedelta

from config.demo.workspace import Workspace
from reflection.signals.services import create_signal, today


def populate(workspace: Workspace) -> None:
    owner, day = workspace.owner, today(workspace.owner)
    create_signal(owner, kind="deadline", text="Renew the payment provider's certificate.", due=day + timedelta(days=5))
    create_signal(owner, kind="followup", text="跟杭州的茶园再确认一下春茶的报价。", due=day + timedelta(days=12))
    create_signal(owner, kind="risk", text="抹茶の入荷が遅れるかもしれません。")

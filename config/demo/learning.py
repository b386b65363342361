from datetime import timedelta

from django.utils import timezone

from config.demo.workspace import Workspace
from memory.conversations.models import Round
from memory.identity.access import Actor
from memory.memories import sharing
from memory.memories.services import create_memory
from reflection.learning.reflecting import reflect_on
from reflection.rules.services import set_learning_rule

# Days ago, kind and text. The second ends the first.
WRITTEN = [
    (90, "fact", "I live in Hamburg."),
    (20, "fact", "I moved to Berlin."),
    (40, "fact", "我们团队一共十二个人。"),
    (30, "milestone", "The shop passed 1,000 subscribers in its first year."),
    (12, "lesson", "バックアップを試していなかったせいで復旧に丸一日かかった。"),
]


def write_back_then(owner: Actor, *, days_ago: int, text: str, kind: str, category: str = "") -> None:
    """As if stored on that day too, which is what the home page's chart counts."""
    memory = create_memory(owner, text=text, kind=kind, category=category, at=timezone.now() - timedelta(days_ago))
    memory.created_at = memory.at
    memory.save(update_fields=["created_at"])


def populate(workspace: Workspace) -> None:
    owner = workspace.owner
    set_learning_rule(owner, data_source="shop-db", purpose="Answers questions about the shop's orders and stock.")
    sharing.start_sharing(owner, project=workspace.project.id)
    for days_ago, kind, text in WRITTEN:
        write_back_then(owner, days_ago=days_ago, text=text, kind=kind)
    list(reflect_on(Round.objects.filter(space_id=owner.user.personal_space_id), built_in=True))
    # Two people disagree, so the second waits for review.
    for author, provider in ((owner, "Stripe"), (workspace.teammate, "Adyen")):
        text = f"We decided to use {provider} for payments."
        create_memory(author, text=text, kind="decision", space=workspace.team_space.id, project=workspace.project.id)

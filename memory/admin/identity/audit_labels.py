"""Puts an audited action, such as "note.create", into a person's words and language."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from memory.admin.identity import audit_details
from memory.identity.models import AuditEvent
from memory.memories.models import MemoryChange

SUBJECTS = {
    "application": pgettext_lazy("audited", "Application"),
    "budget": pgettext_lazy("audited", "Budget"),
    "category": pgettext_lazy("audited", "Category"),
    "context_set": pgettext_lazy("audited", "Context set"),
    "conversation": pgettext_lazy("audited", "Conversation"),
    "dream": pgettext_lazy("audited", "Dream run"),
    "entity": pgettext_lazy("audited", "Person or thing"),
    "episode": pgettext_lazy("audited", "Episode"),
    "import": pgettext_lazy("audited", "Import"),
    "invitation": pgettext_lazy("audited", "Invitation"),
    "job": pgettext_lazy("audited", "Job"),
    "key": pgettext_lazy("audited", "Agent key"),
    "learning_rule": pgettext_lazy("audited", "Learning rule"),
    "list": pgettext_lazy("audited", "List"),
    "member": pgettext_lazy("audited", "Member"),
    "memory": pgettext_lazy("audited", "Memory"),
    "message": pgettext_lazy("audited", "Message"),
    "note": pgettext_lazy("audited", "Note"),
    "pin": pgettext_lazy("audited", "Pin"),
    "profile": pgettext_lazy("audited", "Profile"),
    "project": pgettext_lazy("audited", "Project"),
    "ranking": pgettext_lazy("audited", "Load order"),
    "round": pgettext_lazy("audited", "Round"),
    "sharing_rule": pgettext_lazy("audited", "Sharing rule"),
    "signal": pgettext_lazy("audited", "Signal"),
    "space": pgettext_lazy("audited", "Space"),
    "stream": pgettext_lazy("audited", "Stream"),
    "tenant": pgettext_lazy("audited", "Tenant"),
    "thresholds": pgettext_lazy("audited", "Thresholds"),
    "user": pgettext_lazy("audited", "User"),
}
VERBS = {
    "add": pgettext_lazy("audited", "added"),
    "add_inspector": pgettext_lazy("audited", "inspector appointed"),
    "add_self": pgettext_lazy("audited", "added themself"),
    "attach": pgettext_lazy("audited", "attached"),
    "change_password": pgettext_lazy("audited", "password changed"),
    "change_role": pgettext_lazy("audited", "role changed"),
    "clear": pgettext_lazy("audited", "cleared"),
    "close_to_application": pgettext_lazy("audited", "closed to an application"),
    "create": pgettext_lazy("audited", "created"),
    "delete": pgettext_lazy("audited", "deleted"),
    "detach": pgettext_lazy("audited", "detached"),
    "dismiss": pgettext_lazy("audited", "dismissed"),
    "done": pgettext_lazy("audited", "marked as done"),
    "edit": pgettext_lazy("audited", "changed"),
    "empty_trash": pgettext_lazy("audited", "trash emptied"),
    "end": pgettext_lazy("audited", "ended"),
    "erase": pgettext_lazy("audited", "erased"),
    "expire": pgettext_lazy("audited", "erased when idle"),
    "export": pgettext_lazy("audited", "exported"),
    "inspect": pgettext_lazy("audited", "inspected"),
    "link_identity": pgettext_lazy("audited", "linked to single sign-on"),
    "make_reset_link": pgettext_lazy("audited", "reset link made"),
    "merge": pgettext_lazy("audited", "merged"),
    "mute": pgettext_lazy("audited", "muted"),
    "offboard": pgettext_lazy("audited", "offboarded"),
    "open_to_application": pgettext_lazy("audited", "opened to an application"),
    "remove": pgettext_lazy("audited", "removed"),
    "remove_inspector": pgettext_lazy("audited", "inspector removed"),
    "reopen": pgettext_lazy("audited", "reopened"),
    "reset_password": pgettext_lazy("audited", "password reset"),
    "restore": pgettext_lazy("audited", "restored"),
    "revert": pgettext_lazy("audited", "earlier version restored"),
    "revoke": pgettext_lazy("audited", "revoked"),
    "run": pgettext_lazy("audited", "started"),
    "schedule": pgettext_lazy("audited", "schedule changed"),
    "set": pgettext_lazy("audited", "changed"),
    "set_password": pgettext_lazy("audited", "password set"),
    "snooze": pgettext_lazy("audited", "snoozed"),
    "split": pgettext_lazy("audited", "split"),
    "start": pgettext_lazy("audited", "started"),
    "stop": pgettext_lazy("audited", "stopped"),
    "trash": pgettext_lazy("audited", "moved to the trash"),
    "undo": pgettext_lazy("audited", "undone"),
    "unmute": pgettext_lazy("audited", "unmuted"),
    "update": pgettext_lazy("audited", "changed"),
    "withdraw": pgettext_lazy("audited", "withdrawn"),
}
# A change of one of these switches is an act of its own, named by the value that it left.
_SWITCHED = {
    ("is_tenant_admin", True): pgettext_lazy("audited", "made a tenant admin"),
    ("is_tenant_admin", False): pgettext_lazy("audited", "no longer a tenant admin"),
    ("is_active", True): pgettext_lazy("audited", "reactivated"),
    ("is_active", False): pgettext_lazy("audited", "deactivated"),
}


def describe(event: AuditEvent) -> str:
    """Says what was done, and what it changed. An action that has no words here keeps its own."""
    subject, _dot, verb = event.action.partition(".")
    changes = dict(event.details.get("changes", {}))
    acts = [str(_SWITCHED[name, changes.pop(name)[1]]) for name in ("is_tenant_admin", "is_active") if name in changes]
    done = ", ".join(acts) or _done(subject, "add" if event.details.get("added") else verb)
    if "changes" not in event.details:
        details = list(audit_details.facts(event))
    elif event.details["changes"] or event.details.get("added"):
        details = list(audit_details.changed_values(event, changes))
    else:
        details = [str(_("saved as it was"))]
    details = [*audit_details.job_title(event), *details]
    text = _("%(subject)s: %(done)s") % {"subject": SUBJECTS.get(subject, subject), "done": done}
    return f"{text} ({'; '.join(details)})" if details else text


def _done(subject: str, verb: str) -> str:
    if subject == "memory" and verb in MemoryChange.Reason.values:
        reason = str(MemoryChange.Reason(verb).label)
        return reason[0].lower() + reason[1:]
    return str(VERBS.get(verb, verb))

"""Says a repeat in plain words, in the active language."""

from collections.abc import Iterable

from django.utils.dates import MONTHS, WEEKDAYS
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from memory.language.dates.recurrence import Recurrence, parse

_WORKING_DAYS = tuple((0, weekday) for weekday in range(5))


def in_words(repeats: str) -> str:
    """Leaves out the rule's end, which is shown as the signal's last day."""
    rule = parse(repeats)
    days = _days(rule)
    if rule.months:
        days = _("%(days)s of %(months)s") % {"days": days, "months": _listed(MONTHS[each] for each in rule.months)}
    return _("%(how_often)s on %(days)s") % {"how_often": _how_often(rule), "days": days} if days else _how_often(rule)


def _how_often(rule: Recurrence) -> str:
    count = rule.interval
    if count == 1:
        plain = {"DAILY": _("every day"), "WEEKLY": _("every week"), "MONTHLY": _("every month")}
        return plain.get(rule.frequency) or _("every year")
    counted = {
        "DAILY": ngettext("every %(count)s day", "every %(count)s days", count),
        "WEEKLY": ngettext("every %(count)s week", "every %(count)s weeks", count),
        "MONTHLY": ngettext("every %(count)s month", "every %(count)s months", count),
        "YEARLY": ngettext("every %(count)s year", "every %(count)s years", count),
    }
    return counted[rule.frequency] % {"count": count}


def _days(rule: Recurrence) -> str:
    if rule.days:
        last = pgettext("of a month", "day")
        return _listed(_("day %(day)s") % {"day": day} if day > 0 else _nth(day, last) for day in rule.days)
    if rule.weekdays == _WORKING_DAYS:
        return _nth(rule.position, _("working day")) if rule.position else _("working days")
    names = _listed(_nth(nth, str(WEEKDAYS[weekday])) for nth, weekday in rule.weekdays)
    return _nth(rule.position, names)


def _nth(nth: int, day: str) -> str:
    forms = {
        0: "%(day)s",
        1: _("the first %(day)s"),
        2: _("the second %(day)s"),
        3: _("the third %(day)s"),
        4: _("the fourth %(day)s"),
        5: _("the fifth %(day)s"),
        -1: _("the last %(day)s"),
    }
    return (forms.get(nth) or _("%(day)s %(count)s from the end")) % {"day": day, "count": -nth}


def _listed(words: Iterable[object]) -> str:
    return pgettext("between days", ", ").join(map(str, words))

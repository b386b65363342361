"""Shared with the benchmark, so it needs no Django."""

import re


def numbered(count, text="The orders table, remark {}."):
    return [{"id": f"r{number}", "text": text.format(number)} for number in range(count)]


def agreeing(request):
    """A language model that gives everything full marks."""
    checks = dict.fromkeys(re.findall(r'<check name="(\w+)"', request.text), 1)
    numbers = re.findall(r'<record number="(\d+)"', request.text)
    return {"verdicts": [{"number": int(n), "score": 1, "nature": "decision", "checks": checks} for n in numbers]}

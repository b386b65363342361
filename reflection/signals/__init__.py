"""Signals are a kind of learned data: deadlines, follow-ups, reminders, risks and opportunities."""

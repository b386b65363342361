from typing import Any

from django.core.management import BaseCommand, CommandError

from config.runtime import doctor


class Command(BaseCommand):
    help = "Check each part of the installation, and say how to fix what is wrong."
    # Starting a stopped database would hide that it is stopped.
    needs_database = False

    def handle(self, *args: Any, **options: Any) -> None:
        faulty = []
        for finding in doctor.examine():
            verdict = self.style.ERROR("FAIL") if finding.remedy else self.style.SUCCESS("ok  ")
            self.stdout.write(f"{verdict} {finding.part}: {finding.state} {finding.remedy}".rstrip())
            if finding.remedy:
                faulty.append(finding.part.lower())
        if faulty:
            raise CommandError(f"Needs attention: {', '.join(faulty)}.")

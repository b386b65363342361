from typing import Any

from django.core.management.base import BaseCommand

from config.demo.workspace import create_workspace


class Command(BaseCommand):
    help = "Add a small, fictional workspace to look around in."

    def handle(self, **options: Any) -> None:
        login = create_workspace()
        self.stdout.write(
            "Added a fictional tea shop, in a tenant of its own. Log in at /admin/ with:\n\n"
            f"  Username   {login.username}\n  Password   {login.password}\n  Agent key  {login.key}\n"
        )

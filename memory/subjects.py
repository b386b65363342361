"""Each app is split by subject. The modules that every subject may have are found by name."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

from django.apps import AppConfig, apps


class SubjectsConfig(AppConfig):
    def import_models(self) -> None:
        super().import_models()
        self.models_module = self.module
        self.load("models")

    def ready(self) -> None:
        for name in ("holdings", "tasks", "admin"):
            self.load(name)

    def load(self, name: str) -> list[ModuleType]:
        files = sorted(Path(self.path).glob(f"*/{name}.py"))
        return [import_module(f"{self.name}.{file.parent.name}.{name}") for file in files]


def load_everywhere(name: str) -> list[ModuleType]:
    """The module of this name from each subject that has one, lowest layer first."""
    return [module for app in apps.get_app_configs() if isinstance(app, SubjectsConfig) for module in app.load(name)]

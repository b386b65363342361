"""Nothing is found by scanning, so a route, a list or a model that its explicit list lacks must fail here."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

from config import api_urls
from memory.admin.base.lists import ScopedList
from memory.admin.base.site import site

ROOT = Path(api_urls.__file__).parents[1]
APPS = ("memory", "reflection", "contexts")


def modules(app, *patterns):
    paths = [path.relative_to(ROOT) for pattern in patterns for path in (ROOT / app).glob(pattern)]
    return {".".join(path.with_suffix("").parts) for path in paths if path.stem != "__init__"}


def subclasses(base):
    return {found for child in base.__subclasses__() for found in (child, *subclasses(child))}


@pytest.mark.parametrize("app", APPS)
def test_every_api_route_is_served(app):
    routes = [url for name in modules(app, "api/**/*.py") for url in getattr(import_module(name), "urlpatterns", [])]
    assert routes
    assert [url for url in routes if url not in api_urls.urlpatterns] == []


def test_every_admin_list_is_registered():
    for app in APPS:
        for name in modules(app, "admin/**/*.py"):
            import_module(name)
    lists = {found for found in subclasses(ScopedList) if "rows" in vars(found)}  # A shared base has no rows.
    assert lists
    assert lists == {type(listing) for listing in site._registry.values() if isinstance(listing, ScopedList)}


@pytest.mark.parametrize("app", APPS)
def test_an_apps_models_module_imports_every_other(app):
    statements = ast.parse((ROOT / app / "models.py").read_text()).body
    imported = {alias.name for each in statements if isinstance(each, ast.Import) for alias in each.names}
    assert imported == modules(app, "*/**/models.py", "*/**/models/*.py")

"""Every page under /admin/."""

from config.admin.home import home
from contexts.admin import urls as contexts
from memory.admin import urls as memory
from memory.admin.base.site import page, site
from reflection.admin import urls as reflection

app_name = site.name
urlpatterns = [
    page("", home, "index"),
    *memory.urlpatterns,
    *reflection.urlpatterns,
    *contexts.urlpatterns,
    *site.get_urls(),
]

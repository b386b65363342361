"""Every route under /api/v1. The MCP tools call the same operations."""

from config.status import api as status
from contexts.api import urls as contexts
from memory.api import urls as memory
from reflection.api import urls as reflection

urlpatterns = [*memory.urlpatterns, *reflection.urlpatterns, *contexts.urlpatterns, *status.urlpatterns]

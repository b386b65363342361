from django.urls import include, path

from memory.pages.site import as_view
from memory.rounds import chat_routes, management_page

urlpatterns = [
    path("aip-api/v1/", include(chat_routes.patterns(in_schema=False))),
    path("memory-manage", as_view(management_page.streams), name="memory_manage"),
    path("memory-manage/", as_view(management_page.streams)),
    path("memory-manage/clear", as_view(management_page.clear_all), name="memory_manage_clear"),
    path("memory-manage/<uuid:stream_id>", as_view(management_page.messages), name="memory_manage_stream"),
]

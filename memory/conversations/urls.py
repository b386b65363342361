from django.urls import include, path

from memory.admin.base.site import as_view
from memory.admin.conversations import own_streams
from memory.api.conversations import chat

urlpatterns = [
    path("aip-api/v1/", include(chat.patterns(in_schema=False))),
    path("memory-manage", as_view(own_streams.streams), name="memory_manage"),
    path("memory-manage/", as_view(own_streams.streams)),
    path("memory-manage/clear", as_view(own_streams.clear_all), name="memory_manage_clear"),
    path("memory-manage/<uuid:stream_id>", as_view(own_streams.messages), name="memory_manage_stream"),
]

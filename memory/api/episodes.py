from rest_framework import serializers

from memory.api.base.fields import Reply, SpacePageQuery, Text
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.api.search import LastMoment
from memory.core.fields import Moment
from memory.episodes import services


class EpisodeQuery(SpacePageQuery):
    project = serializers.CharField(required=False, help_text="An id, or space-slug/path.")
    data_source = Text(required=False)
    since = Moment(required=False)
    until = LastMoment(required=False, help_text="Included. A date alone means the end of that day.")


class EpisodeSourceReply(Reply):
    quote = serializers.CharField()
    role = serializers.CharField(help_text="user or assistant.")
    at = serializers.DateTimeField()
    message = serializers.UUIDField(source="message_id", allow_null=True, help_text="Null once it has expired.")


class EpisodeReply(Reply):
    id = serializers.UUIDField()
    space = serializers.UUIDField(source="space_id")
    data_source = serializers.CharField()
    conversation = serializers.CharField(allow_blank=True)
    project = serializers.UUIDField(source="project_id", allow_null=True)
    at = serializers.DateTimeField(help_text="When the last of what it tells was said.")
    text = serializers.CharField(help_text='Lines that start with "User:" or "Assistant:".')
    open = serializers.BooleanField(help_text="Something was left to do or to hear back about.")
    method = serializers.CharField(help_text="builtin or llm.")
    version = serializers.IntegerField()
    sources = EpisodeSourceReply(many=True)


urlpatterns = [
    route("episodes", get=Operation(services.list_episodes, "List episodes", query=EpisodeQuery, reply=EpisodeReply)),
    route(
        "episodes/<uuid:episode_id>",
        get=Operation(services.get_episode, "Read an episode", reply=EpisodeReply),
        delete=Operation(services.delete_episode, "Delete an episode"),
    ),
]

"""Other subjects add cards and buttons to a memory's page."""

from django.http import HttpRequest

from memory.admin.base.parts import Parts
from memory.identity.access import Actor
from memory.memories.models import Memory

memory_panel: Parts[[HttpRequest, Actor, Memory]] = Parts()
memory_button: Parts[[HttpRequest, Actor, Memory]] = Parts()

"""Other subjects add cards and buttons to a memory's page."""

from django.http import HttpRequest

from memory.access import Actor
from memory.memories.models import Memory
from memory.pages.parts import Parts

memory_panel: Parts[[HttpRequest, Actor, Memory]] = Parts()
memory_button: Parts[[HttpRequest, Actor, Memory]] = Parts()

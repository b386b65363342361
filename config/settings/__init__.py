"""Django settings, one module for each subject. Operators set them through environment variables."""

from config.settings.accounts import *
from config.settings.contexts import *
from config.settings.core import *
from config.settings.extraction import *
from config.settings.foresight import *
from config.settings.imports import *
from config.settings.learning import *
from config.settings.lifecycle import *
from config.settings.llm import *
from config.settings.logs import *
from config.settings.oauth import *
from config.settings.rounds import *
from config.settings.search import *
from config.settings.services import *
from config.settings.zone import *

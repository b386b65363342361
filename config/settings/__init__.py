"""This package holds the Django settings. Operators set them through environment variables."""

from config.settings.accounts import *
from config.settings.ai import *
from config.settings.core import *
from config.settings.features import *
from config.settings.logs import *
from config.settings.oauth import *
from config.settings.services import *
from config.settings.zone import *

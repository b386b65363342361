"""Downloads what the tests need, since they can't reach the network themselves."""

from django.conf import settings

from config.runtime.programs import ensure_programs

if __name__ == "__main__":
    ensure_programs(settings.DAYBOOK_CACHE_DIR)

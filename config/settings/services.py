from config.settings.environment import env

SECRET_KEY = env.str("DAYBOOK_SECRET_KEY", default="")
DATABASES = {"default": env.db("DATABASE_URL", default="postgres:///daybook")}
CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", default="")

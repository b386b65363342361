INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.auth", "django_celery_beat"]
USE_TZ = True
TIME_ZONE = "UTC"

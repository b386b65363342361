from celery import Celery

app = Celery("daybook")
app.config_from_object("django.conf:settings", namespace="CELERY")
# Threads other than the importing one would otherwise send tasks through a blank app.
app.set_default()

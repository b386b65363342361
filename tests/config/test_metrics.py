from datetime import timedelta

import time_machine
from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from memory.jobs.runner import run_to_end
from tests.fixtures.conversations import say
from tests.fixtures.people import api


def scrape():
    text = Client().get("/metrics", headers={"Authorization": "Bearer secret"}).text
    samples = (sample for family in text_string_to_metric_families(text) for sample in family.samples)
    return {(sample.name, *sample.labels.values()): sample.value for sample in samples}


def test_metrics_are_off_without_a_token_and_need_it(db, settings):
    assert Client().get("/metrics").status_code == 404
    settings.DAYBOOK_METRICS_TOKEN = "secret"
    assert Client().get("/metrics", headers={"Authorization": "Bearer guess"}).status_code == 401


def test_lag_grows_while_no_worker_runs(owner, settings):
    settings.DAYBOOK_METRICS_TOKEN = "secret"
    say(owner, "Hello", "Hi")
    api(owner).get("/spaces/personal")
    assert scrape()["daybook_request_seconds_count", "GET", "/api/v1/spaces/<str:space>", "200"] >= 1
    with time_machine.travel(timezone.now() + timedelta(seconds=60)):
        assert scrape()["daybook_job_lag_seconds", "embed"] >= 60
    run_to_end("embed")
    assert scrape()["daybook_job_lag_seconds", "embed"] == 0

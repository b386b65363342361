from django.apps import AppConfig


class DaybookConfig(AppConfig):
    name = "config"

    def ready(self) -> None:
        # Models can't be imported sooner. Celery isn't in config/__init__.py, so that the supervisors stay small.
        from config import celery  # noqa: F401
        from config.wiring import hooks
        from config.wiring.data_policies import POLICIES
        from config.wiring.export_ports import PORTS
        from config.wiring.jobs import JOBS
        from memory.identity.data_policy import policies
        from memory.jobs.definitions import jobs
        from memory.transfer.exports.ports import ports

        jobs.update({job.name: job for job in JOBS})
        policies.update({policy.model: policy for policy in POLICIES})
        ports.update(PORTS)
        hooks.install()

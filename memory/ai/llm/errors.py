"""These errors say why the model gave no answer. None quotes the endpoint, which may repeat the prompt or the key."""

from memory.core.errors import Unavailable


class ModelError(Unavailable):
    code = "llm_unavailable"


class Outage(ModelError):
    """An outage is a timeout, a lost connection, a 429 or a 5xx. The same request may well work later."""

    retry_after = 0.0


class Misconfigured(ModelError):
    """No model is set, or the endpoint knows neither the key nor the model."""

    code = "llm_misconfigured"


class CapReached(ModelError):
    code = "llm_daily_cap"


class Unusable(ModelError):
    """The fault may lie with this one input, so a job should go on to others."""


class BadReply(Unusable):
    code = "llm_bad_reply"


class Refused(Unusable):
    """The endpoint would not take the request: too long, filtered, or with an option that it lacks."""

    code = "llm_refused"

import re

from environ import Env

from config.settings import environment as env

DAYBOOK_EMAIL_URL = env.matching(
    "DAYBOOK_EMAIL_URL",
    rf"({'|'.join(map(re.escape, Env.EMAIL_SCHEMES))})://.*",
    must_be="an address such as smtp+tls://user:password@host:587",
)
if DAYBOOK_EMAIL_URL:
    vars().update(Env.email_url_config(DAYBOOK_EMAIL_URL))
DEFAULT_FROM_EMAIL = env.text("DAYBOOK_EMAIL_FROM", "daybook@localhost")
EMAIL_TIMEOUT = 10
PASSWORD_RESET_TIMEOUT = 24 * 3600

DAYBOOK_OIDC_ISSUER = env.web_address("DAYBOOK_OIDC_ISSUER", like="https://login.example.com")
DAYBOOK_OIDC_CLIENT_ID = env.text("DAYBOOK_OIDC_CLIENT_ID")
DAYBOOK_OIDC_CLIENT_SECRET = env.text("DAYBOOK_OIDC_CLIENT_SECRET")
DAYBOOK_OIDC_TENANT = env.text("DAYBOOK_OIDC_TENANT", "default")
DAYBOOK_OIDC_CREATE_USERS = env.flag("DAYBOOK_OIDC_CREATE_USERS", default=False)

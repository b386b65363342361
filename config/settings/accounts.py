from config.settings.environment import env

DAYBOOK_EMAIL_URL = env.str("DAYBOOK_EMAIL_URL", default="")
if DAYBOOK_EMAIL_URL:
    vars().update(env.email_url_config(DAYBOOK_EMAIL_URL))
DEFAULT_FROM_EMAIL = env.str("DAYBOOK_EMAIL_FROM", default="daybook@localhost")
EMAIL_TIMEOUT = 10
PASSWORD_RESET_TIMEOUT = 24 * 3600

DAYBOOK_OIDC_ISSUER = env.str("DAYBOOK_OIDC_ISSUER", default="")
DAYBOOK_OIDC_CLIENT_ID = env.str("DAYBOOK_OIDC_CLIENT_ID", default="")
DAYBOOK_OIDC_CLIENT_SECRET = env.str("DAYBOOK_OIDC_CLIENT_SECRET", default="")
DAYBOOK_OIDC_TENANT = env.str("DAYBOOK_OIDC_TENANT", default="default")
DAYBOOK_OIDC_CREATE_USERS = env.bool("DAYBOOK_OIDC_CREATE_USERS", default=False)

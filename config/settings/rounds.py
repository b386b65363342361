from config.settings import environment as env

DAYBOOK_MAX_ROUND_MESSAGES = env.whole("DAYBOOK_MAX_ROUND_MESSAGES", 200, least=1)
DAYBOOK_MASK_SECRETS = env.flag("DAYBOOK_MASK_SECRETS", default=True)
DAYBOOK_VERBATIM_ROUNDS = env.whole("DAYBOOK_VERBATIM_ROUNDS", 6)

from config.settings.environment import env

DAYBOOK_MAX_ROUND_MESSAGES = env.int("DAYBOOK_MAX_ROUND_MESSAGES", default=200)
DAYBOOK_MASK_SECRETS = env.bool("DAYBOOK_MASK_SECRETS", default=True)
DAYBOOK_VERBATIM_ROUNDS = env.int("DAYBOOK_VERBATIM_ROUNDS", default=6)

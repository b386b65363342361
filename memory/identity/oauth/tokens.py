import secrets

TOKEN_PREFIX = "dbo_"


def new_access_token(request: object) -> str:
    return TOKEN_PREFIX + secrets.token_hex(24)

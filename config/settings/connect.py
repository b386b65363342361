from pathlib import Path

from config.settings.environment import env

_beside_the_server = Path(__file__).resolve().parents[2] / "client"

# What the connect page tells people to install: a folder, or git+URL#subdirectory=client.
DAYBOOK_CLIENT_SOURCE = env.str(
    "DAYBOOK_CLIENT_SOURCE",
    default=str(_beside_the_server) if (_beside_the_server / "pyproject.toml").is_file() else "./client",
)

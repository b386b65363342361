"""The models of identity. They stand apart because `access` needs them all, and every service needs `access`."""

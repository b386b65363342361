"""Core holds what every floor uses: base models, errors, validators, rate limits, leases and SQL helpers."""

import time


def wait_until(condition, *, timeout=60):
    """Poll until `condition()` is truthy, and return that value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {timeout} seconds."
        time.sleep(0.05)
    return value

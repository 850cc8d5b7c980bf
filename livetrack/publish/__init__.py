"""Results on their way out, and back in."""

DEFAULT_ENDPOINT = "tcp://127.0.0.1:5556"

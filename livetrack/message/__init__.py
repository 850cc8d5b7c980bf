"""The message, written and read, and the keys that guard it."""

DEFAULT_ENDPOINT = "tcp://127.0.0.1:5556"

"""The largest inputs that are taken. docs/unattended.md lists them for users."""

MAX_PIXELS = 120_000_000  # 8K video has 33 million, and a phone's largest photograph 108
TOO_LARGE = f"has more than the limit of {MAX_PIXELS // 10**6} million pixels"
MAX_FACES = 32
MAX_POINTS = 150  # that a model detects
MAX_ANNOTATED = 600  # points
MAX_MESSAGE = 4_000_000  # bytes
MAX_UNPACKED = 200_000_000  # bytes in a model or a gesture file
MAX_SOURCES = 64

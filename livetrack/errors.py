"""The errors that name a cause the user can put right."""

import re


def without_passwords(text: str) -> str:
    """For text that may quote an address which we never got to parse."""
    text = re.sub(r"(\w:/+)[^\s/]*:.*@", r"\1***@", text)
    return re.sub(r"(?i)(://\S*?(pass|pwd|token|key|secret|auth)\w*=)\S+", r"\1***", text)


class LivetrackError(Exception):
    """The base of the others. Its message has a line for each fault, and holds no password."""


class SourceError(LivetrackError):
    """A camera, stream, file or folder cannot be read."""


class LoginError(SourceError):
    """A camera refuses the user name or the password, which no retry will put right."""


class ModelError(LivetrackError):
    """A model file is missing, damaged or too new."""


class AnnotationError(LivetrackError):
    """Annotated pictures cannot be read, or cannot be trained on."""


class GestureError(LivetrackError):
    """A gesture cannot be learned, or its file cannot be read."""


class AnalysisError(LivetrackError):
    """A clip has too little of a face to analyse."""


class ProfileError(LivetrackError):
    """A profile cannot be made or read."""


class OutputError(LivetrackError):
    """An endpoint or an output file cannot be used."""


class MessageError(LivetrackError):
    """A message is malformed or too new."""

"""The errors that name a cause the user can put right."""


class LivetrackError(Exception):
    """The base of them all. Its message has a line for each fault, and holds no password."""


class SourceError(LivetrackError):
    """A camera, stream, file or folder cannot be read."""


class ModelError(LivetrackError):
    """A model file is missing, damaged or too new."""


class AnnotationError(LivetrackError):
    """Annotated pictures cannot be read, or cannot be trained on."""


class GestureError(LivetrackError):
    """A gesture cannot be learned, or its file cannot be read."""


class AnalysisError(LivetrackError):
    """A clip has too little of a face to analyse."""


class OutputError(LivetrackError):
    """An endpoint or an output file cannot be used."""


class MessageError(LivetrackError):
    """A message is malformed or too new."""

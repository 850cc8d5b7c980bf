"""Keeps a control with one person."""

from livetrack.result import Face, Result


class Follower:
    """Follows the face of that id; or with None, the first face for as long as it stays."""

    def __init__(self, face_id: int | None) -> None:
        self._wanted = face_id
        self._followed: tuple[str | None, int] | None = None

    def find(self, result: Result) -> tuple[Face | None, bool]:
        """Their face, if it is there, and whether it is the person who was found last."""
        faces = [face for face in result.faces if self._wanted in (None, face.id)]
        for face in faces:
            if (result.run, face.id) == self._followed:
                return face, True
        if not faces:
            return None, False
        is_first, self._followed = self._followed is None, (result.run, faces[0].id)
        return faces[0], is_first

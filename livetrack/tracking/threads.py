"""Keeps linear algebra on the calling thread while a frame is tracked."""

import threading

import cv2  # noqa: F401  (its BLAS and NumPy's must be loaded to be found)
from threadpoolctl import ThreadpoolController


class _OneBlasThread:
    """OpenBLAS would wake its pool for our small matrices, and leave every core spinning.

    The limit is the whole process's, so the last tracker to leave gives the program its own back.
    """

    def __init__(self) -> None:
        self._libraries = ThreadpoolController().select(user_api="blas").lib_controllers
        self._lock = threading.Lock()
        self._users = 0

    def __enter__(self) -> None:
        with self._lock:
            self._users += 1
            if self._users == 1:
                counts = [(library, library.get_num_threads()) for library in self._libraries]
                self._lowered = [(library, count) for library, count in counts if count > 1]
                for library, _ in self._lowered:
                    library.set_num_threads(1)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if self._users == 0:
                for library, count in self._lowered:
                    library.set_num_threads(count)


one_blas_thread = _OneBlasThread()

"""MediaPipe Face Mesh, run in a virtual environment of its own."""

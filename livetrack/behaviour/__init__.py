"""What a face is doing: slow features, phases and gestures."""

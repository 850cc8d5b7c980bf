"""What a face is doing: its slow features."""

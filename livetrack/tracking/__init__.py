"""Following faces from frame to frame, and finding them in still pictures."""

"""The browser's side: the viewer, and messages as JSON over a WebSocket."""

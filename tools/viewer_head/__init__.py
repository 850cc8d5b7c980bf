"""Makes the viewer's 3D head from ICT-FaceKit: `python -m tools.viewer_head`."""

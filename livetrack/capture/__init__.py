"""Frames from cameras, streams, files and folders."""

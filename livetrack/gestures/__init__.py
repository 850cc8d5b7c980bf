"""Gestures that are taught by example: their file, their features and their spotting."""

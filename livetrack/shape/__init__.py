"""Shapes and the transforms between them."""

"""Whole clips: the joint fit, its components and phases, and alignment in time."""

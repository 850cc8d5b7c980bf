"""The graph detector: a finder, local detectors, and inference over their candidates."""

"""`livetrack train`: a model of any object, from a few dozen annotated pictures."""

"""Training of the shipped face model. docs/training.md gives the order of the steps."""

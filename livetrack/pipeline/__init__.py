"""Sources, trackers and outputs, joined up."""

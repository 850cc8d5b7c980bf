"""Measures livetrack beside MediaPipe. docs/benchmarks.md defines each figure."""

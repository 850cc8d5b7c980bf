"""Landmark annotations as people's tools save them. docs/objects.md lists the formats."""

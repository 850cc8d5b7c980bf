"""The formats of avatar programs. docs/avatars.md describes them."""

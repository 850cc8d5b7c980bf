"""Autoregressive component analysis, and alignment to its template."""

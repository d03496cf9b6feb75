"""Bars, curves and matrices."""

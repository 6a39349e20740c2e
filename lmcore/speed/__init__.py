"""Quicker ways to run the Transformer. Each is tested equal to the plain form, and none is course reading."""

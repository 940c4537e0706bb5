"""Turning public data sets, users' folders and generated scenes into prepared data sets."""

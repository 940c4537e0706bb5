"""Argument parsing. Each command imports what it needs only once it runs."""

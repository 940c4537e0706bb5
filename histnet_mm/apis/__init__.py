"""Training, testing, inference and export as Python calls."""

"""The parts of gpu_check.py. A check raises, or returns a line about what it found."""

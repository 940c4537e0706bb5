"""What the three tasks share: their interface, loading a config or a model, and inferencers."""

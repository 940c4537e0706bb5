"""Reading, checking, saving and publishing checkpoints, and the model zoo."""

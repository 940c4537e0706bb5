"""Walking a config, and checking that each of its keys has an effect."""

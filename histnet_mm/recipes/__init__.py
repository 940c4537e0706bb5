"""Write a config that fits a prepared data set. Nothing here imports torch or a host."""

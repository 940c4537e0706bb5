"""Finding out which of a user's files are images, masks and lists, and which belong together."""

"""Pictures of results, and figures that explain them."""

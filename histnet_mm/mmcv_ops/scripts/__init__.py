"""Programs that ``histnet-mm setup`` runs. They import nothing of this package."""

"""The page that `race4qg serve` shows."""

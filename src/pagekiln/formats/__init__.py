"""Text, data and numbers as users write them."""

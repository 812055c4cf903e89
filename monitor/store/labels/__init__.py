"""What people say about particles, and the models trained from it."""

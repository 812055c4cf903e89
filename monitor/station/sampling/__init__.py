"""Running the trap: one sample after another, each with the air that really passed."""

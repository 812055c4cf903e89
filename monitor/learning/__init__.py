"""People's labels on the station's own particles: review, audits, and the models trained from them."""

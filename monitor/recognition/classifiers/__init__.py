"""From features to classes. A fitted classifier is a few plain arrays."""

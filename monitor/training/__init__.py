"""From a reference of labelled objects to a model, and how well that recognises."""

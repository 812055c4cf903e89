"""From stacks to published concentrations."""

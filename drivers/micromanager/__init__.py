"""Any microscope that Micro-Manager can drive."""

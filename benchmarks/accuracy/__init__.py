"""How often recognition and concentrations are right."""

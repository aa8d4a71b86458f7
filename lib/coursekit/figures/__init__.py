"""How figures, sliders and computed numbers look."""

"""Reading students' notebooks, and taking their answers out of them."""

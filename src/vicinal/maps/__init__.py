"""Maps: neighbours, affinities, start, forces and optimiser, and the estimators made of them."""

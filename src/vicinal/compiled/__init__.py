"""What the numba kernels are written with: one decorator and one vector type."""

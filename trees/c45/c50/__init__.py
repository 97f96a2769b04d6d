"""C5.0's single tree, as R's C50 grows it: what it does otherwise than C4.5."""

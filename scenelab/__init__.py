"""What students are given: images, dense SIFT, metrics, plots, public checks and the CLI."""

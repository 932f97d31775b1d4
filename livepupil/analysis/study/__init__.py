"""For `fit` and `evaluate`: find each person's recordings, and read each once into a trial."""

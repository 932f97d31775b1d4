"""A generated scene and a simulated participant, with the truth known. Nothing here uses the product's models."""

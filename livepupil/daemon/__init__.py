"""The live loop: sources in, one pipeline, outlets out."""

"""`livepupil fit`: Open-DPSM's model, and the files that a fit leaves."""

"""`livepupil evaluate`: assess each person, then pool the assessments."""

"""What the two papers do offline: predict from a stimulus, fit a person, and judge a correction."""

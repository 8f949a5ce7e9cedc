"""The answers that the service adds to those of `model.questions`. None loads torch."""

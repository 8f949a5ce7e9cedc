"""The answers that the service adds to those of `eupas.model.questions`. None loads torch."""

"""From features and graphs to one embedding for each region."""

"""From cells to numbers, dates, ids and text."""

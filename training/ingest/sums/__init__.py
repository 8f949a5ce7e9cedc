"""What a scan adds placed rows to. Each keeps its totals, and none keeps the rows."""
